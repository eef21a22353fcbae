// Finds and opens the cards, and tells a host without any from one whose driver does not work.
#include "common/log.h"
#include "kernels/cuda/resources.cuh"
#include "kernels/engine.h"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <dlfcn.h>
#include <tuple>

struct Found {
    int ordinal;
    cudaDeviceProp properties;

    auto place() const {
        return std::tie(properties.pciDomainID, properties.pciBusID, properties.pciDeviceID,
                        ordinal);
    }
};

static void describe(const Found &found, int number, cuda_device *device) {
    const cudaDeviceProp &properties = found.properties;
    *device = {found.ordinal, number, "", "GPU", describe_card(found.ordinal)};
    device->card.memory_bytes = (int64_t)properties.totalGlobalMem;
    (void)snprintf(device->name, sizeof device->name, "%s", properties.name);
    char *end = device->uuid + 3;
    for (int n = 0; n < 16; n++) {
        const bool dash = n == 0 || n == 4 || n == 6 || n == 8 || n == 10;
        end += snprintf(end, 4, "%s%02x", dash ? "-" : "", (unsigned char)properties.uuid.bytes[n]);
    }
}

// The newest CUDA that the driver supports, as 12020 for 12.2. It is 0 without a driver.
static int driver_version() {
    int version = 0;
    return cudaDriverGetVersion(&version) == cudaSuccess ? version : 0;
}

static void add_versions(error *failure) {
    const int driver = driver_version();
    error_format(failure, failure->code, "",
                 "%s. The driver supports CUDA %d.%d, and this build uses CUDA %d.%d",
                 failure->message, driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000,
                 CUDART_VERSION % 1000 / 10);
}

// The runtime refuses an old driver before it asks it for cards, so this asks the driver itself.
static bool old_driver_lacks_cards() {
    void *library = dlopen("libcuda.so.1", RTLD_LAZY);
    const auto start = library ? (int (*)(unsigned))dlsym(library, "cuInit") : nullptr;
    return start && start(0) == cudaErrorNoDevice;
}

static const char *diagnosis_of(cudaError_t status) {
    switch (status) {
    case cudaErrorInsufficientDriver:
    case cudaErrorCallRequiresNewerDriver:
        return "is too old; install a newer one, or build with an older CUDA toolkit";
    case cudaErrorSystemNotReady:
        return "is not ready; if that lasts, see that NVIDIA's services run, such as "
               "nvidia-fabricmanager";
    case cudaErrorSystemDriverMismatch:
        return "has a library and a kernel module of different versions; reboot after an upgrade";
    case cudaErrorCompatNotSupportedOnDevice:
        return "is too old, or was upgraded without a reboot, and this card cannot use a newer "
               "libcuda such as cuda-compat's";
    default:
        return "does not start; see what nvidia-smi says, and that this user can open /dev/nvidia*";
    }
}

static void explain_no_cards(cudaError_t status, error *why) {
    const bool refused = status == cudaErrorInsufficientDriver;
    if (status == cudaErrorStubLibrary || (refused && driver_version() == 0)) {
        error_format(why, "no_device", "", "no NVIDIA driver is installed");
        return;
    }
    if (status == cudaErrorNoDevice || (refused && old_driver_lacks_cards()))
        error_format(why, "no_card_found", "", "the NVIDIA driver finds no card");
    else
        error_format(why, "driver_unusable", "", "the NVIDIA driver %s (error %d: %s)",
                     diagnosis_of(status), (int)status, cudaGetErrorString(status));
    add_versions(why);
}

// One that does not answer must neither hide the others nor change their numbers. It keeps its
// place in CUDA's order, which the worker has set to that of the bus, and seems too old to be used.
static std::vector<Found> cards_by_bus(int count) {
    std::vector<Found> cards;
    cudaError_t failure = cudaSuccess;
    int answers = 0;
    for (int ordinal = 0; ordinal < count; ordinal++) {
        Found card = {ordinal, {}};
        const cudaError_t status = cudaGetDeviceProperties(&card.properties, ordinal);
        answers += status == cudaSuccess;
        if (status != cudaSuccess) {
            failure = status;
            log_error("card %d is left out, as it does not answer: %s", ordinal,
                      cudaGetErrorString(status));
            card.properties = cards.empty() ? cudaDeviceProp{} : cards.back().properties;
            card.properties.major = 0;
        }
        cards.push_back(card);
    }
    if (answers == 0)
        check(failure, "describe a card");
    (void)cudaGetLastError();
    std::sort(cards.begin(), cards.end(),
              [](const Found &a, const Found &b) { return a.place() < b.place(); });
    return cards;
}

int engine_list_cuda_devices(cuda_device *devices, int capacity, error *why_none) {
    int count = 0, listed = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status != cudaSuccess) {
        explain_no_cards(status, why_none);
        return 0;
    }
    error_format(why_none, "no_device", "", "no card has compute capability %d.%d or newer",
                 OLDEST_ARCHITECTURE / 10, OLDEST_ARCHITECTURE % 10);
    const bool described = guarded(why_none, [&] {
        const std::vector<Found> cards = cards_by_bus(count);
        for (int number = 0; number < (int)cards.size() && listed < capacity; number++) {
            const cudaDeviceProp &properties = cards[number].properties;
            if (properties.major * 10 + properties.minor >= OLDEST_ARCHITECTURE)
                describe(cards[number], number, &devices[listed++]);
        }
    });
    if (!described)
        add_versions(why_none);
    return described ? listed : 0;
}

static __global__ void increment(int *value) {
    if (threadIdx.x == 0)
        ++*value;
}

// A context opens even if the driver can neither load nor compile this build's code for the card.
// This file is compiled as all the others are, so its kernel stands for theirs.
static void run_a_kernel() {
    const Stream stream = make_stream();
    Memory memory(stream.get());
    int *value = memory.filled<int>(1), result = 0;
    LAUNCH(increment, 1, 32, 0, stream.get(), value);
    const cudaError_t status = cudaGetLastError();
    char action[200];
    (void)snprintf(action, sizeof action,
                   "run a kernel (error %d), which takes a driver as new as the toolkit, or a "
                   "build with this card's compute capability in gpu_archs",
                   (int)status);
    check(status, status == cudaErrorMemoryAllocation ? "run a kernel" : action);
    check(cudaMemcpyAsync(&result, value, sizeof result, cudaMemcpyDeviceToHost, stream.get()),
          "run a kernel");
    check(cudaStreamSynchronize(stream.get()), "run a kernel");
    if (result != 1)
        throw_error("device_fault", "the card ran a kernel, and gave a wrong result");
}

bool engine_open_cuda_device(int ordinal, int64_t *free_bytes, error *failure) {
    const bool opened = guarded(failure, [&] {
        size_t available = 0, total = 0;
        check(cudaSetDevice(ordinal), "open the card");
        run_a_kernel();
        check(cudaMemGetInfo(&available, &total), "measure the card's memory");
        *free_bytes = (int64_t)available;
    });
    if (!opened && strcmp(failure->code, "device_fault") == 0)
        add_versions(failure);
    return opened;
}
