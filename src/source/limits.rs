//! Bounds on input, set far above real use. Passing one gives `limit-exceeded`.

pub const FILE_BYTES: u64 = 64 << 20;
pub const FILES: usize = 200_000;
pub const NESTING: usize = 200;
/// Values that the aliases of one file may expand to.
pub const ALIAS_NODES: usize = 1_000_000;
/// Text that the aliases of one file may expand to.
pub const ALIAS_BYTES: usize = 64 << 20;
pub const OVERLAY_DEPTH: usize = 64;
