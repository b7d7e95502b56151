//! The built-in kinds, from the tables in `assets/schema`.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

use super::lazy::{LazyKind, LazyVersion};
use super::read::{Definition, Definitions};
use super::table::rows;
use super::{Conversion, KindSchema, Provenance, Schema, Scope, lifetime};
use crate::manifest::{GroupKind, Gvk};

static TYPES: LazyLock<Arc<Definitions>> = LazyLock::new(|| {
    // A type that gained fields is in both tables, and the later row wins.
    let types = rows(include_str!("../../assets/schema/types.txt"))
        .chain(rows(include_str!("../../assets/schema/more-types.txt")));
    Arc::new(Definitions::new(types.map(|[name, json]| (name.into(), Definition::Json(json)))))
});

pub(super) static KINDS: LazyLock<FxHashMap<GroupKind, LazyKind>> = LazyLock::new(|| {
    let mut kinds = FxHashMap::default();
    let all = rows(include_str!("../../assets/schema/kinds.txt"))
        .chain(rows(include_str!("../../assets/schema/more-kinds.txt")));
    for [api_version, kind, plural, short_names, scope, status, type_name] in all {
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
        let mut version = LazyVersion::defined(&gvk.version, type_name, &TYPES, status != "-");
        version.outline.served = !lifetime(api_version, kind).is_some_and(|life| life.is_opt_in);
        kinds.entry(gvk.group_kind()).or_insert_with(|| LazyKind::new(outline())).add_version(version);
    }
    kinds
});

/// A type by its full name, such as `io.k8s.api.core.v1.PodSpec`.
pub fn builtin_type(name: &str) -> Option<Arc<Schema>> {
    TYPES.schema(name)
}

pub fn object_meta() -> Arc<Schema> {
    builtin_type("io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta").expect("the table has ObjectMeta")
}
