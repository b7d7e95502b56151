#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| kubeloupe::fuzz::repository(text));
