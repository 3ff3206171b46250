/* Shows names as people write them: `std::string`, where the demangler gives
 * `std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >`, and `strlen`
 * for a sanitizer's `__interceptor_strlen`. */
#pragma once

/* Shortens each name in a text, except within string literals. The caller frees the result. */
char *short_names(const char *text);
