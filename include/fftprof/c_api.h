/* The functions behind fftprof.h, for C, Fortran and ctypes. That header says what they do. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Flags of FftprofStart. */
#define FFTPROF_COUNTERS 1U
#define FFTPROF_ANONYMOUS 2U

/* Texts are never null, and last until the next recording starts or finishes. */

/* Returns an empty text, or why there is no recording. `path` may be null. */
const char* FftprofStart(const char* path, unsigned flags);

/* Returns what FftprofEnd takes, on the same thread. Every pointer but `problem` may be null. */
uint64_t FftprofBegin(const char* problem, size_t problem_length, const char* label,
                      size_t label_length, const void* input, const void* output, void* stream);
void FftprofEnd(uint64_t range);

/* Returns an empty text, or what went wrong. Each argument may be null. */
const char* FftprofFinish(const char** capture, const char** report, const char** warnings);

#ifdef __cplusplus
}
#endif
