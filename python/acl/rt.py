"""Devices, contexts, streams, events and memory. Each name is that of an aclrt function."""

from ctypes import c_float, c_int, c_size_t, c_uint32, c_void_p

from ._library import Out, bind

set_device = bind("aclrtSetDevice", c_int)
reset_device = bind("aclrtResetDevice", c_int)
get_device = bind("aclrtGetDevice", Out(c_int))
get_device_count = bind("aclrtGetDeviceCount", Out(c_uint32))
get_run_mode = bind("aclrtGetRunMode", Out(c_int))
synchronize_device = bind("aclrtSynchronizeDevice")

create_context = bind("aclrtCreateContext", Out(c_void_p), c_int)
destroy_context = bind("aclrtDestroyContext", c_void_p)
set_context = bind("aclrtSetCurrentContext", c_void_p)

create_stream = bind("aclrtCreateStream", Out(c_void_p))
destroy_stream = bind("aclrtDestroyStream", c_void_p)
synchronize_stream = bind("aclrtSynchronizeStream", c_void_p)
stream_wait_event = bind("aclrtStreamWaitEvent", c_void_p, c_void_p)

create_event = bind("aclrtCreateEvent", Out(c_void_p))
destroy_event = bind("aclrtDestroyEvent", c_void_p)
record_event = bind("aclrtRecordEvent", c_void_p, c_void_p)
synchronize_event = bind("aclrtSynchronizeEvent", c_void_p)
event_elapsed_time = bind("aclrtEventElapsedTime", Out(c_float), c_void_p, c_void_p)

malloc = bind("aclrtMalloc", Out(c_void_p), c_size_t, c_int)
free = bind("aclrtFree", c_void_p)
malloc_host = bind("aclrtMallocHost", Out(c_void_p), c_size_t)
free_host = bind("aclrtFreeHost", c_void_p)
get_mem_info = bind("aclrtGetMemInfo", c_int, Out(c_size_t), Out(c_size_t))
memcpy = bind("aclrtMemcpy", c_void_p, c_size_t, c_void_p, c_size_t, c_int)
memcpy_async = bind("aclrtMemcpyAsync", c_void_p, c_size_t, c_void_p, c_size_t, c_int, c_void_p)
memset = bind("aclrtMemset", c_void_p, c_size_t, c_int, c_size_t)
memset_async = bind("aclrtMemsetAsync", c_void_p, c_size_t, c_int, c_size_t, c_void_p)
