//! The built-in kinds, from the table in `assets/schema`.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

use super::lazy::{LazyKind, LazyVersion};
use super::read::{Definition, Definitions};
use super::{Conversion, KindSchema, Provenance, Schema, Scope};
use crate::manifest::{GroupKind, Gvk};

static TYPES: LazyLock<Arc<Definitions>> = LazyLock::new(|| {
    let types = rows(include_str!("../../assets/schema/types.txt"));
    Arc::new(Definitions::new(types.map(|[name, json]| (name.into(), Definition::Json(json)))))
});

pub(super) static KINDS: LazyLock<FxHashMap<GroupKind, LazyKind>> = LazyLock::new(|| {
    let mut kinds = FxHashMap::default();
    for [api_version, kind, plural, short_names, scope, status, type_name] in
        rows(include_str!("../../assets/schema/kinds.txt"))
    {
        let gvk = Gvk::new(api_version, kind);
        let outline = || KindSchema {
            id: gvk.group_kind(),
            plural: plural.into(),
            singular: kind.to_lowercase().into(),
            short_names: short_names.split(',').filter(|&name| name != "-").map(Into::into).collect(),
            scope: Scope::named(scope),
            conversion: Conversion::BuiltIn,
            provenance: Provenance::BuiltIn,
            versions: Vec::new(),
        };
        let version = LazyVersion::defined(&gvk.version, type_name, &TYPES, status != "-");
        kinds.entry(gvk.group_kind()).or_insert_with(|| LazyKind::new(outline())).add_version(version);
    }
    kinds
});

/// The rows of an embedded table. The last column takes the rest of its line, and missing columns are empty.
pub(super) fn rows<const COLUMNS: usize>(table: &str) -> impl Iterator<Item = [&str; COLUMNS]> {
    table.lines().filter(|line| !line.starts_with('#')).map(|line| {
        let mut columns = line.splitn(COLUMNS, ' ');
        std::array::from_fn(|_| columns.next().unwrap_or_default())
    })
}

/// A type by its full name, such as `io.k8s.api.core.v1.PodSpec`.
pub fn builtin_type(name: &str) -> Option<Arc<Schema>> {
    TYPES.schema(name)
}

pub fn object_meta() -> Arc<Schema> {
    builtin_type("io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta").expect("the table has ObjectMeta")
}
