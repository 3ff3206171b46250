/* A frame that can catch an exception, which C cannot write. */
#pragma once

/* Defines name(argc, argv, environment, function), which calls the function with those three. The
 * unwinder asks `personality`, a function of the same file, what to do at that frame. */
#define ARCH_CATCH_FRAME(name, personality)                                                        \
  __attribute__((visibility("hidden"))) int name(int, char **, char **,                            \
                                                 int (*)(int, char **, char **));                  \
  __asm__(".pushsection .text\n" #name ":\n.cfi_startproc\n"                                       \
          ".cfi_personality 0x1b, " #personality "\n"                                              \
          "push %rax\n.cfi_adjust_cfa_offset 8\ncall *%rcx\n"                                      \
          "pop %rcx\n.cfi_adjust_cfa_offset -8\nret\n.cfi_endproc\n.popsection")
