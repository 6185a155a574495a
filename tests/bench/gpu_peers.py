"""Times a peer, cupy or torch, on cuenv's three default workloads, and prints GB/s as JSON.
With more arguments, types such as bf16, it prints the TFLOP/s of PyTorch's matrix products instead.

The count of bytes and the timing are cuenv's, on 1 GiB buffers: the least bytes that must move, and
the median of 21 samples between device events, queued behind one that is not counted.
"""
import json
import statistics
import sys
import time

BUFFER = 1 << 30
POINTS = 4096
SIDE = 168
ROWS = SIDE**3
ENTRIES = 27 * ROWS
BYTES = {"rand": BUFFER, "fft": 2 * BUFFER, "spmv": 8 * ENTRIES + 8 * ROWS}
LAUNCHES = 3
PRODUCT_SIDE = 8192


def stencil_columns(xp, row):
    def near(place):
        return [(place + step) % SIDE for step in (-1, 0, 1)]

    xs, ys, zs = near(row % SIDE), near(row // SIDE % SIDE), near(row // SIDE**2)
    return xp.stack([(z * SIDE + y) * SIDE + x for z in zs for y in ys for x in xs], 1)


def with_cupy():
    import cupy
    from cupyx.scipy.sparse import csr_matrix

    def noise(count):
        return cupy.random.random(count, dtype=cupy.float32)

    signal = noise(BUFFER // 4).view(cupy.complex64).reshape(-1, POINTS)
    columns = cupy.sort(stencil_columns(cupy, cupy.arange(ROWS, dtype=cupy.int32)), 1).ravel()
    offsets = cupy.arange(0, ENTRIES + 1, 27, dtype=cupy.int32)
    matrix, vector = csr_matrix((noise(ENTRIES), columns, offsets), shape=(ROWS, ROWS)), noise(ROWS)
    work = {"rand": lambda: noise(BUFFER // 4), "fft": lambda: cupy.fft.fft(signal), "spmv": lambda: matrix @ vector}
    return work, cupy.cuda.Event, cupy.cuda.get_elapsed_time


def with_torch():
    import torch

    torch.set_default_device("cuda")
    output = torch.rand(BUFFER // 4)
    signal = torch.view_as_complex(torch.rand(BUFFER // 8 // POINTS, POINTS, 2))
    columns = stencil_columns(torch, torch.arange(ROWS, dtype=torch.int32)).sort(1).values.ravel()
    offsets = torch.arange(0, ENTRIES + 1, 27, dtype=torch.int32)
    matrix, vector = torch.sparse_csr_tensor(offsets, columns, torch.rand(ENTRIES), (ROWS, ROWS)), torch.rand(ROWS)
    work = {"rand": output.uniform_, "fft": lambda: torch.fft.fft(signal), "spmv": lambda: matrix @ vector}
    return work, lambda: torch.cuda.Event(enable_timing=True), lambda start, end: start.elapsed_time(end)


def product_tflops(name):
    import torch

    torch.backends.cuda.matmul.allow_tf32 = name == "tf32"
    narrow = {"bf16": torch.bfloat16, "fp16": torch.float16, "fp8": torch.float8_e4m3fn}
    left, right = (torch.rand(2, PRODUCT_SIDE, PRODUCT_SIDE, device="cuda") * 2 - 1).to(narrow.get(name, torch.float32))
    one = torch.ones((), device="cuda")

    def launch():
        return torch._scaled_mm(left, right.T, one, one, out_dtype=torch.bfloat16) if name == "fp8" else left @ right.T

    clock = lambda: torch.cuda.Event(enable_timing=True), lambda start, end: start.elapsed_time(end)
    time.sleep(0.5)  # so that each starts as cool as cuenv's does
    launch()
    # As in cuenv: samples of at least 1 ms, for 30 ms and at least five. Longer runs would meet the power limit.
    launches = 2 if name == "fp8" else 1
    count = max(int(30 / launches / launch_ms(launch, *clock, launches=1, count=1)) - 1, 5)
    return 2 * PRODUCT_SIDE**3 / launch_ms(launch, *clock, launches=launches, count=count) / 1e9


def launch_ms(launch, make_event, elapsed, launches=LAUNCHES, count=21):
    samples = [(make_event(), make_event()) for _ in range(count + 1)]
    for start, end in samples:
        start.record()
        for _ in range(launches):
            launch()
        end.record()
    samples[-1][1].synchronize()
    return statistics.median(elapsed(*sample) for sample in samples[1:]) / launches


if len(sys.argv) > 2:
    print(json.dumps({name: statistics.median(product_tflops(name) for _ in range(5)) for name in sys.argv[2:]}))
    sys.exit()
work, *clock = {"cupy": with_cupy, "torch": with_torch}[sys.argv[1]]()
print(json.dumps({name: BYTES[name] / launch_ms(launch, *clock) / 1e6 for name, launch in work.items()}))
