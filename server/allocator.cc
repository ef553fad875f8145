// Settings that jemalloc reads before main.

#include <jemalloc/jemalloc.h>

#if JEMALLOC_VERSION_MAJOR * 100 + JEMALLOC_VERSION_MINOR >= 503
// A group commit allocates and frees thousands of small objects at once, which would overflow the
// threads' caches at their default size. With such caches, a few arenas are enough.
const char* malloc_conf =
    "tcache_nslots_small_max:1024,lg_tcache_nslots_mul:4,tcache_gc_incr_bytes:1048576,narenas:4";
#endif
