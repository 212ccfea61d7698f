# shaderc-sys always asks for a release build. Optimising shaderc takes minutes, and saves a moment on each run.
set(CMAKE_C_FLAGS_RELEASE "-DNDEBUG" CACHE STRING "")
set(CMAKE_CXX_FLAGS_RELEASE "-DNDEBUG" CACHE STRING "")
