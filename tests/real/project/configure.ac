AC_INIT([versions], [1])
AC_PROG_CC
AC_PATH_PROG([NVCC_FOUND], [nvcc])
top=$(dirname "$NVCC_FOUND")/..
CPPFLAGS="-I$top/include" LDFLAGS="-L$top/lib64 $LDFLAGS"
AC_CHECK_LIB([cufft], [cufftGetVersion], [], [AC_MSG_ERROR([no cuFFT])])
$CC $CPPFLAGS -x c versions.cu -o app $LDFLAGS $LIBS -lcusparse
