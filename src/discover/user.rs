//! The user's own allow and deny rules.

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::evidence::Evidence;
use super::meaning::{ReferenceRule, ReferentKind};
use super::{Role, Sites};
use crate::manifest::Object;
use crate::yaml::{FieldPath, Node};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct UserRules {
    /// Rewrite only what `allow` names.
    pub strict: bool,
    pub allow: Vec<PathRule>,
    pub deny: Vec<PathRule>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PathRule {
    /// `Fleet.agones.dev`; `Fleet` for that kind in any group; `*` for every kind.
    pub kind: SmolStr,
    /// Covers all below it. Without one, the whole kind.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<FieldPath>,
    /// Declares a site that discovery does not find: `image`, or the kind that the field refers to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub holds: Option<SmolStr>,
}

impl PathRule {
    fn is_for(&self, object: &Object) -> bool {
        match self.kind.split_once('.') {
            Some((kind, group)) => (kind == "*" || kind == object.kind()) && group == object.group(),
            None => self.kind == "*" || self.kind == object.kind(),
        }
    }

    fn covers(&self, path: &FieldPath) -> bool {
        self.path.as_ref().is_none_or(|own| own.covers(path))
    }

    fn declare(&self, root: &Node, sites: &mut Sites) {
        const DECLARED: Evidence = Evidence::certain("an allow rule in .kubeloupe.yaml");
        let (Some(pattern), Some(holds)) = (&self.path, &self.holds) else { return };
        for (path, _) in root.select(pattern) {
            sites.declare(root, &path, |field| match holds.as_str() {
                "image" => Some(field.site(Role::Image, DECLARED)),
                kind => field.reference(&ReferenceRule::to(ReferentKind::parse(kind)), DECLARED),
            });
        }
    }
}

impl UserRules {
    /// Adds the sites that the user declares, and settles which of all may be rewritten. Deny wins over allow.
    pub(super) fn apply(&self, object: &Object, sites: &mut Sites) {
        let allow: Vec<_> = self.allow.iter().filter(|rule| rule.is_for(object)).collect();
        let deny: Vec<_> = self.deny.iter().filter(|rule| rule.is_for(object)).collect();
        if !self.strict && allow.is_empty() && deny.is_empty() {
            return;
        }
        for rule in &allow {
            rule.declare(object.root(), sites);
        }
        let is_allowed = |path: &FieldPath| {
            !deny.iter().any(|rule| rule.covers(path)) && (!self.strict || allow.iter().any(|rule| rule.covers(path)))
        };
        for site in sites.fields.iter_mut().chain(&mut sites.candidates) {
            // Allowing a whole kind says nothing about the guesses in it.
            let is_vouched_for = allow.iter().any(|rule| rule.path.is_some() && rule.covers(&site.path));
            if let Some(parts) = site.parts.as_mut().filter(|_| is_vouched_for) {
                std::sync::Arc::make_mut(parts).may_gain_registry = false;
            }
            site.allowed = (site.allowed || is_vouched_for) && is_allowed(&site.path);
        }
        // A strict list is about images and names. Were it to hold back labels, selectors would lose their pods.
        let is_kept = |path: &FieldPath| !deny.iter().any(|rule| rule.path.is_some() && rule.covers(path));
        sites.labels.retain(|site| is_kept(&site.path));
        sites.annotations.retain(|site| is_kept(&site.path));
        sites.selectors.retain(|site| is_kept(&site.path));
        sites.replicas.retain(is_kept);
        sites.variables.retain(is_kept);
    }
}
