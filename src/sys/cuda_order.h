/* Which card CUDA takes first, after CUDA_VISIBLE_DEVICES and CUDA_DEVICE_ORDER. */
#pragma once

/* Its PCI address, as in "0000:3B:00.0"; NULL if the driver does not say. The driver is asked only once. */
const char *cuda_first_address(void);
