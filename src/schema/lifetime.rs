//! When each built-in API version came and went.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::KubeVersion;
use super::table::rows;
use crate::manifest::Gvk;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lifetime {
    pub api_version: &'static str,
    pub introduced: KubeVersion,
    pub deprecated: Option<KubeVersion>,
    /// The first release without it.
    pub removed: Option<KubeVersion>,
    /// The `apiVersion` to move to.
    pub successor: Option<&'static str>,
    /// Served only where the cluster's owner turns it on.
    pub is_opt_in: bool,
}

impl Lifetime {
    pub fn is_removed_in(&self, release: KubeVersion) -> bool {
        self.removed.is_some_and(|removed| removed <= release)
    }

    pub fn is_beta(&self) -> bool {
        Gvk::new(self.api_version, "").version.contains("beta")
    }
}

static BY_KIND: LazyLock<FxHashMap<&str, Vec<Lifetime>>> = LazyLock::new(|| {
    let release = KubeVersion::of_minor;
    let mut by_kind = FxHashMap::<_, Vec<_>>::default();
    for [api_version, kinds, introduced, deprecated, removed, successor, opt_in] in
        rows(include_str!("../../assets/schema/lifetimes.txt"))
    {
        let lifetime = Lifetime {
            api_version,
            introduced: release(introduced).expect("every row has a first release"),
            deprecated: release(deprecated),
            removed: release(removed),
            successor: Some(successor).filter(|&successor| successor != "-"),
            is_opt_in: !opt_in.is_empty(),
        };
        for kind in kinds.split(',') {
            by_kind.entry(kind).or_default().push(lifetime);
        }
    }
    by_kind
});

/// `None` for a version that has always been served, and for one that never was.
pub fn lifetime(api_version: &str, kind: &str) -> Option<&'static Lifetime> {
    lifetimes(kind).iter().find(|lifetime| lifetime.api_version == api_version)
}

/// The versions of a kind that have a history, in any group.
pub fn lifetimes(kind: &str) -> &'static [Lifetime] {
    BY_KIND.get(kind).map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::Schemas;

    #[test]
    fn the_lifetimes_agree_with_the_tables_of_kinds() {
        for [api_version, kind, _] in rows(include_str!("../../assets/schema/more-kinds.txt")) {
            let life = lifetime(api_version, kind);
            assert!(life.is_some_and(|life| life.is_opt_in || life.introduced > KubeVersion::OLDEST), "{kind}");
        }
        let schemas = Schemas::default();
        let has_schema = |api_version: &str, kind: &str| schemas.schema(&Gvk::new(api_version, kind)).is_some();
        for (kind, lifetimes) in BY_KIND.iter() {
            for life in lifetimes {
                let needs_one = (!life.is_opt_in || life.is_beta()) && !life.is_removed_in(KubeVersion::OLDEST);
                assert_eq!(has_schema(life.api_version, kind), needs_one, "{kind} {life:?}");
                assert!(life.successor.is_none_or(|successor| has_schema(successor, kind)), "{kind} {life:?}");
            }
        }
    }
}
