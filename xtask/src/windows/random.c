// bcryptprimitives.dll, for a Wine that is too old to have it. Rust's standard library takes its random numbers there.

#include <windows.h>
#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T length) {
    return RtlGenRandom(bytes, (ULONG)length);
}
