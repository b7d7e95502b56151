//! Bounds on input, set far above real use. Passing one gives `limit-exceeded`.

pub const FILE_BYTES: u64 = 64 << 20;
pub const FILES: usize = 200_000;
pub const NESTING: usize = 200;
/// Values that the aliases of one text may expand to, or that one object may grow to.
pub const TREE_VALUES: usize = 1_000_000;
/// The same for their text.
pub const TREE_BYTES: usize = 64 << 20;
/// Values that aliases may add for each that is written, as in kubectl. Otherwise many short texts would add up.
pub const ALIAS_RATIO: usize = 100;
/// Values that aliases may add to the shortest text.
pub const ALIAS_ALLOWANCE: usize = 10_000;
/// Targets that objects may declare.
pub const TARGETS: usize = 20_000;
/// Targets that declare targets, one below another.
pub const TARGET_DEPTH: usize = 64;
pub const OVERLAY_DEPTH: usize = 64;
/// Kustomizations that one build may visit, counting a shared base each time.
pub const OVERLAYS: usize = 20_000;
/// Objects in one build, each counted once for every kustomization that it passes through.
pub const BUILT_OBJECTS: usize = 500_000;
/// The memory that one build's objects and changes would take if they shared nothing.
pub const BUILT_BYTES: usize = 1 << 30;
/// The memory that all targets together may add to their files: for each object, and for what is written into it.
pub const WORKSPACE_BYTES: usize = 1 << 30;
/// The compiled size of a regular expression in a kustomization.
pub const PATTERN_BYTES: usize = 1 << 20;
/// Text that the variables of one Flux Kustomization may produce or search.
pub const SUBSTITUTED_BYTES: usize = 64 << 20;
pub const VARIABLE_NESTING: usize = 32;
/// The files and folders of a chart, with its dependencies.
pub const CHART_FILES: usize = 20_000;
pub const CHART_BYTES: u64 = 100 << 20;
/// Dependencies of dependencies.
pub const CHART_DEPTH: usize = 16;
/// One fetched repository, packed or checked out.
pub const FETCHED_BYTES: u64 = 1 << 30;
/// What one `fetch` may bring, and how often what it has brought may name more.
pub const FETCHED_SOURCES: usize = 5_000;
pub const FETCH_ROUNDS: usize = 32;
/// Applications that one ApplicationSet may make.
pub const APPLICATIONS: usize = 10_000;
/// What the generators and templates of one ApplicationSet may read, compute and write.
pub const TEMPLATE_BYTES: usize = 128 << 20;
/// The length of one Go template.
pub const TEMPLATE_TEXT_BYTES: usize = 256 << 10;
/// Values that the defaults of a CRD may add to one object.
pub const DEFAULTED_VALUES: usize = 100_000;
