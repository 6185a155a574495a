libcore_a_SOURCES += \
    gpu/bench.c \
    gpu/bench.h \
    gpu/bound.c \
    gpu/bound.h \
    gpu/figure.c \
    gpu/figure.h \
    gpu/findings.c \
    gpu/findings.h \
    gpu/health.c \
    gpu/health.h \
    gpu/kept_results.c \
    gpu/kept_results.h \
    gpu/monitor.c \
    gpu/monitor.h \
    gpu/programs/libraries.c \
    gpu/programs/libraries.h \
    gpu/programs/process.c \
    gpu/programs/process.h \
    gpu/programs/programs.c \
    gpu/programs/programs.h \
    gpu/reading.c \
    gpu/reading.h \
    gpu/run.c \
    gpu/run.h \
    gpu/survey.c \
    gpu/survey.h \
    gpu/throughput.c \
    gpu/throughput.h \
    gpu/worker_process.c \
    gpu/worker_process.h \
    gpu/workload.c \
    gpu/workload.h

helper_PROGRAMS += libexec/cuenv/cuenv-gpu
libexec_cuenv_cuenv_gpu_LDADD = $(CORE_LIBS) -ldl -lm
libexec_cuenv_cuenv_gpu_SOURCES = \
    gpu/worker/abi.h \
    gpu/worker/array.c \
    gpu/worker/array.h \
    gpu/worker/ceiling.c \
    gpu/worker/device.c \
    gpu/worker/device.h \
    gpu/worker/fft.c \
    gpu/worker/gemm.c \
    gpu/worker/library.c \
    gpu/worker/library.h \
    gpu/worker/main.c \
    gpu/worker/matrix.c \
    gpu/worker/matrix.h \
    gpu/worker/measure.c \
    gpu/worker/precision.c \
    gpu/worker/precision.h \
    gpu/worker/rand.c \
    gpu/worker/serve.h \
    gpu/worker/sparse.c \
    gpu/worker/task.c \
    gpu/worker/task.h \
    gpu/worker/telemetry.c \
    gpu/worker/telemetry.h \
    gpu/worker/transfer.c \
    gpu/worker/watch.c

check_PROGRAMS += \
    tests/unit/chart \
    tests/unit/gpu
tests_unit_chart_SOURCES = tests/unit/chart.c tui/screen/geometry.c tui/screen/views/gpu_layout.c
tests_unit_gpu_SOURCES = tests/unit/gpu.c gpu/worker/matrix.c gpu/worker/precision.c
tests_unit_gpu_LDADD = $(LDADD) -lm
