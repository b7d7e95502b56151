//! Finds what `deploy.spec.template` or `fleets.agones.dev.spec` names.

use smol_str::SmolStr;

use super::{Explainer, Field};
use crate::manifest::{GroupKind, Gvk};
use crate::schema::Provenance;
use crate::source::nearest;
use crate::yaml::{FieldPath, Step};

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum LookupError {
    #[error(
        "no kind is called `{name}`; {}",
        suggest(nearest, "for a custom kind, give its CRD with --crd or its objects as PATH")
    )]
    UnknownKind { name: String, nearest: Option<String> },
    #[error("`{name}` could be {}; add the group", candidates.join(" or "))]
    Ambiguous { name: String, candidates: Vec<String> },
    #[error("{kind} has no version `{version}`; it has {}", known.join(", "))]
    UnknownVersion { kind: GroupKind, version: String, known: Vec<SmolStr> },
    #[error("{parent} has no field `{name}`; {}", suggest(nearest, "look for it with --search"))]
    UnknownField { parent: String, name: String, nearest: Option<String> },
    #[error("{0}")]
    Malformed(String),
}

fn suggest(nearest: &Option<String>, otherwise: &str) -> String {
    nearest.as_ref().map_or(otherwise.to_owned(), |nearest| format!("did you mean `{nearest}`?"))
}

impl Explainer<'_> {
    /// Reads `NAME[.VERSION][.GROUP][.FIELD...]`, where NAME is a kind, plural or short name in any case.
    pub fn find(&self, query: &str, api_version: Option<&str>) -> Result<(Gvk, FieldPath), LookupError> {
        let (name, rest) = query.split_once('.').unwrap_or((query, ""));
        let asked = api_version.map(|api_version| Gvk::new(api_version, ""));
        let mut named = self.kinds_called(name);
        if named.is_empty() {
            return Err(self.unknown_kind(name));
        }
        // A bare version means the core group, if that has such a kind.
        if let Some(asked) = &asked
            && (!asked.group.is_empty() || named.iter().any(|id| id.group.is_empty()))
        {
            named.retain(|id| id.group == asked.group);
        }

        let qualified = named.iter().filter_map(|id| Some((id, strip_qualifier(id, rest)?)));
        let (id, (version, fields)) = match qualified.max_by_key(|(id, _)| id.group.len()) {
            Some(found) => found,
            None => (self.likeliest(name, &named, api_version)?, (None, rest)),
        };
        let gvk = self.at_version(id, asked.as_ref().map(|asked| asked.version.as_str()).or(version))?;
        Ok((gvk, fields.parse().map_err(LookupError::Malformed)?))
    }

    /// Without a version, the preferred one.
    pub fn at_version(&self, id: &GroupKind, version: Option<&str>) -> Result<Gvk, LookupError> {
        let known = self.versions(id);
        match known.iter().find(|&known| version.is_none_or(|version| version == known)) {
            Some(version) => Ok(id.at(version)),
            None => Err(LookupError::UnknownVersion {
                kind: id.clone(),
                version: version.unwrap_or_default().into(),
                known,
            }),
        }
    }

    fn kinds_called(&self, name: &str) -> Vec<GroupKind> {
        let is_name = |known: &str| !name.is_empty() && known.eq_ignore_ascii_case(name);
        let declared = self.discovery.schemas.outlines().filter(|kind| {
            [&kind.id.kind, &kind.plural, &kind.singular].into_iter().chain(&kind.short_names).any(|it| is_name(it))
        });
        let is_plural_of = |kind: &str| {
            let ies = kind.strip_suffix('y').map(|stem| format!("{stem}ies"));
            [format!("{kind}s"), format!("{kind}es")].into_iter().chain(ies).any(|plural| is_name(&plural))
        };
        let observed = self.kinds().into_iter().filter(|id| is_name(&id.kind) || is_plural_of(&id.kind));
        let mut named: Vec<_> = declared.map(|kind| kind.id.clone()).chain(observed).collect();
        named.sort();
        named.dedup();
        named
    }

    /// As on a server, the core group comes first and then the other built-in ones.
    fn likeliest<'k>(
        &self,
        name: &str,
        named: &'k [GroupKind],
        api_version: Option<&str>,
    ) -> Result<&'k GroupKind, LookupError> {
        let rank = |id: &GroupKind| {
            let provenance = self.discovery.schemas.kind(id).map(|kind| kind.provenance);
            (id.group.is_empty(), provenance == Some(Provenance::BuiltIn), provenance.is_some())
        };
        let best = named.iter().map(rank).max();
        match named.iter().filter(|id| Some(rank(id)) == best).collect::<Vec<_>>().as_slice() {
            [] => {
                Err(LookupError::Malformed(format!("{} has no kind called `{name}`", api_version.unwrap_or_default())))
            }
            [id] => Ok(id),
            several => Err(LookupError::Ambiguous {
                name: name.into(),
                candidates: several.iter().map(ToString::to_string).collect(),
            }),
        }
    }

    fn unknown_kind(&self, name: &str) -> LookupError {
        let kinds = self.kinds();
        let nearest = nearest(name, kinds.iter().map(|id| id.kind.as_str())).map(Into::into);
        LookupError::UnknownKind { name: name.into(), nearest }
    }
}

/// Takes `[VERSION.]GROUP` off the front of `text`, leaving the fields.
fn strip_qualifier<'t>(id: &GroupKind, text: &'t str) -> Option<(Option<&'t str>, &'t str)> {
    let after_group = |text: &'t str| {
        let rest = text.strip_prefix(id.group.as_str()).filter(|_| !id.group.is_empty())?;
        rest.strip_prefix('.').or(rest.is_empty().then_some(rest))
    };
    let versioned = || text.split_once('.').and_then(|(version, rest)| Some((Some(version), after_group(rest)?)));
    after_group(text).map(|fields| (None, fields)).or_else(versioned)
}

impl Field {
    /// `path` may spell out `[0]` and `[*]` or leave them out. `kind` names this field in a message.
    pub fn find(&self, kind: &str, path: &FieldPath) -> Result<Self, LookupError> {
        path.steps().iter().filter_map(Step::as_key).try_fold(self.clone(), |parent, name| {
            parent.child(name).ok_or_else(|| LookupError::UnknownField {
                parent: if parent.path.is_root() { kind.into() } else { format!("`{}`", parent.path) },
                name: name.into(),
                nearest: nearest(name, parent.children().iter().map(Self::name)).map(Into::into),
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::analysis::explain::fixture::{root_of, schemas_with};
    use crate::discover::Discovery;
    use crate::manifest::fixture::objects;
    use crate::yaml::fixture::path;

    fn find(query: &str, api_version: Option<&str>) -> String {
        let discovery = Discovery::new(Arc::new(schemas_with("type: object")), Default::default());
        let objects = objects(
            "{apiVersion: a.io/v1, kind: Policy, metadata: {name: a}}\n---\n{apiVersion: b.io/v2, kind: Policy, metadata: {name: a}}\n---
{apiVersion: b.io/v1, kind: Service, metadata: {name: a}}",
        );
        let found =
            Explainer { discovery: &discovery, objects: &objects, reach: &Default::default() }.find(query, api_version);
        found.map_or_else(|error| error.to_string(), |(gvk, path)| format!("{gvk} {path}").trim().to_owned())
    }

    #[test]
    fn kinds_are_named_as_kubectl_names_them() {
        for (query, expected) in [
            ("DEPLOY.spec.replicas", "apps/v1 Deployment spec.replicas"),
            ("deployments.apps", "apps/v1 Deployment"),
            ("hpa", "autoscaling/v2 HorizontalPodAutoscaler"),
            ("hpa.v1.autoscaling.spec", "autoscaling/v1 HorizontalPodAutoscaler spec"),
            ("wg.example.com.spec", "example.com/v1 Widget spec"),
            ("service.spec", "v1 Service spec"),
            ("services.b.io", "b.io/v1 Service"),
            ("policies.b.io", "b.io/v2 Policy"),
        ] {
            assert_eq!(find(query, None), expected);
        }
        assert_eq!(find("events", Some("events.k8s.io/v1")), "events.k8s.io/v1 Event");
        assert_eq!(find("hpa", Some("v1")), "autoscaling/v1 HorizontalPodAutoscaler");
    }

    #[test]
    fn a_failed_lookup_says_what_there_is() {
        assert_eq!(find("deploymnt", None), "no kind is called `deploymnt`; did you mean `Deployment`?");
        assert_eq!(find("policy", None), "`policy` could be Policy.a.io or Policy.b.io; add the group");
        assert_eq!(find("wg", Some("example.com/v2")), "Widget.example.com has no version `v2`; it has v1");
        assert_eq!(find("wg", Some("apps/v1")), "apps/v1 has no kind called `wg`");
        let error = root_of("size: {type: integer}", &[]).find("Widget", &path("spec.sise")).unwrap_err();
        assert_eq!(error.to_string(), "`spec` has no field `sise`; did you mean `size`?");
    }
}
