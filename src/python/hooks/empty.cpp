// torch-npu looks only at the name of this library. See turn_on_mstx_calls.
