/* Models of reading by descriptor: read, mmap, lseek and stat. */
#pragma once

/* The descriptor's position, or -1 for a pipe. It leaves errno alone. */
long descriptor_position(int descriptor);
