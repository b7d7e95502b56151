#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| kubeloupe::fuzz::helm_and_git_arguments(text));
