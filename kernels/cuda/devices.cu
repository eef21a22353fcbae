// Finds and opens the cards.
#include "kernels/cuda/resources.cuh"
#include "kernels/engine.h"

#include <cstdio>

static void describe(int ordinal, const cudaDeviceProp &properties, cuda_device *device) {
    *device = {ordinal, "", "GPU", describe_card(ordinal)};
    device->card.memory_bytes = (int64_t)properties.totalGlobalMem;
    (void)snprintf(device->name, sizeof device->name, "%s", properties.name);
    char *end = device->uuid + 3;
    for (int n = 0; n < 16; n++) {
        const bool dash = n == 0 || n == 4 || n == 6 || n == 8 || n == 10;
        end += snprintf(end, 4, "%s%02x", dash ? "-" : "", (unsigned char)properties.uuid.bytes[n]);
    }
}

int engine_list_cuda_devices(cuda_device *devices, int capacity, error *why_none) {
    // Without a driver, counting the cards would blame its age.
    int driver = 0;
    if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0)
        return error_set(why_none, "no_device", "no NVIDIA driver is installed");
    int found = 0;
    error_format(why_none, "no_device", "", "no card has compute capability %d.%d or newer",
                 OLDEST_ARCHITECTURE / 10, OLDEST_ARCHITECTURE % 10);
    guarded(why_none, [&] {
        int count = 0;
        check(cudaGetDeviceCount(&count), "count the cards");
        for (int ordinal = 0; ordinal < count && found < capacity; ordinal++) {
            cudaDeviceProp properties;
            check(cudaGetDeviceProperties(&properties, ordinal), "describe a card");
            if (properties.major * 10 + properties.minor >= OLDEST_ARCHITECTURE)
                describe(ordinal, properties, &devices[found++]);
        }
    });
    return found;
}

bool engine_open_cuda_device(int ordinal, int64_t *free_bytes, error *failure) {
    return guarded(failure, [&] {
        size_t available = 0, total = 0;
        check(cudaSetDevice(ordinal), "open the card");
        check(cudaMemGetInfo(&available, &total), "measure the card's memory");
        *free_bytes = (int64_t)available;
    });
}
