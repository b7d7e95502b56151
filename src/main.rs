use std::process::ExitCode;

/// Trees are made of many small allocations, on several threads; the system allocators are slow at that.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    kubeloupe::run(std::env::args_os())
}
