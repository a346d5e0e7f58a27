// One byte for all lanes is widened before it becomes a float.
TEST() {
    START;
    PUT(as_uint((float)((global const uchar *)words)[five] * reals[id]));
    PUT(as_uint((float)((global const char *)words)[five + 2]));
    PUT(as_uint((float)(char)(five * 50)));
}
