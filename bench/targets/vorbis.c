/* Decodes an Ogg Vorbis file with stb_vorbis. */
#include <stdint.h>
#include <stdlib.h>

#define STB_VORBIS_NO_STDIO
#include <stb/stb_vorbis.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  int channels = 0, rate = 0;
  short *samples = NULL;
  if (stb_vorbis_decode_memory(data, (int)size, &channels, &rate, &samples) >= 0) free(samples);
  return 0;
}
