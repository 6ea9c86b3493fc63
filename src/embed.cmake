# Writes TO, which defines a C string that holds the bytes of FROM. It is named after the file: page_html.
get_filename_component(name ${TO} NAME_WLE)
string(MAKE_C_IDENTIFIER ${name} name)
file(READ ${FROM} bytes HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
file(WRITE ${TO} "static const char ${name}[] = \"${bytes}\";\n")
