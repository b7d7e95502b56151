//! Images and references.

use std::cmp::Reverse;

use smol_str::SmolStr;

use super::{CompleteRewrite, Draft};
use crate::discover::{Made, ObjectIndex, Referent, Role, Site, Sites};
use crate::manifest::Object;
use crate::rewrite::{TextField, rename};
use crate::yaml::Node;

impl CompleteRewrite<'_> {
    pub(super) fn rewrite_fields(&self, index: ObjectIndex, draft: &mut Draft) {
        let mut sites: Vec<_> = self.inventory.sites(index).fields.iter().filter(|site| site.allowed).collect();
        // From the end of a text to its start, so that no edit moves a part that is still to come.
        sites.sort_by_key(|site| site.part.as_ref().map(|part| Reverse(part.start)));
        for site in sites {
            match &site.role {
                Role::Image => self.rewrite_image(site, draft),
                Role::Reference(referent) => self.follow_referent(index, site, referent, draft),
            }
        }
    }

    fn rewrite_image(&self, site: &Site, draft: &mut Draft) {
        if let Some(parts) = &site.parts {
            return draft.rewrite_parts(parts, &self.images);
        }
        let mut field = TextField { path: &site.path, part: site.part.clone() };
        let mut image = site.value.clone();
        for rule in self.images.images.iter().filter(|rule| rule.is_meant_for(&site.value)) {
            image = rule.edit.apply(&image);
            field.write(&mut draft.object, &image, &rule.cause);
            draft.hit(&rule.cause);
        }
        if let Some((image, cause)) = self.images.moved(&image) {
            field.write(&mut draft.object, &image, cause);
            draft.hit(cause);
        }
    }

    /// The object whose own name the referent takes, as a Secret takes that of its ExternalSecret.
    fn maker(&self, from: ObjectIndex, site: &Site, referent: &Referent) -> Option<ObjectIndex> {
        let namesakes = self.inventory.placed(&site.value, self.inventory.namespace_sought(from, referent));
        namesakes.iter().copied().find(|&maker| {
            let still_makes_it = |(name, cause): (SmolStr, _)| {
                let mut renamed = Object::clone(self.inventory.object(maker));
                rename(&mut renamed, &name, cause);
                makes(&self.discovery.scan(&renamed), referent, &site.value)
            };
            makes(self.inventory.sites(maker), referent, &site.value)
                && !self.new_names(maker).pop().is_some_and(still_makes_it)
        })
    }

    /// Every namespace has this account, so no file holds it. It moves when its namespace's objects do.
    fn follow_default_account(&self, site: &Site, referent: &Referent, draft: &mut Draft) {
        let is_default = site.value == "default" && referent.kind.as_deref() == Some("ServiceAccount");
        let Some(mut field) = namespace_field(site, referent).filter(|_| is_default) else { return };
        let written = draft.object.root().at(field.path).and_then(Node::text);
        let neighbour = written.and_then(|namespace| self.inhabitants.get(namespace));
        if let Some((namespace, cause)) = neighbour.and_then(|&neighbour| self.new_namespace(neighbour)) {
            field.write(&mut draft.object, namespace, cause);
        }
    }

    fn follow_referent(&self, from: ObjectIndex, site: &Site, referent: &Referent, draft: &mut Draft) {
        let Some(target) = self.inventory.resolve(from, site).or_else(|| self.maker(from, site, referent)) else {
            return self.follow_default_account(site, referent, draft);
        };
        let mut field = TextField { path: &site.path, part: site.part.clone() };
        for (name, cause) in self.new_names(target) {
            field.write(&mut draft.object, &name, cause);
            draft.hit(cause);
        }
        let (Some((namespace, cause)), Some(mut field)) = (self.new_namespace(target), namespace_field(site, referent))
        else {
            return;
        };
        if draft.object.root().at(field.path).and_then(Node::text).is_some() {
            field.write(&mut draft.object, namespace, cause);
        } else if self.new_namespace(from).is_none() {
            // Left out, the field means the referrer's own namespace, and this referrer has none.
            draft.object.set(field.path, Node::string(namespace), cause);
        }
    }
}

/// Whether a controller makes an object of the referent's kind and that name for the object with these sites.
pub fn makes(sites: &Sites, referent: &Referent, name: &str) -> bool {
    let is_it = |made: &Made| matches!(made, Made::Object { kind, name: own } if Some(kind) == referent.kind.as_ref() && own == name);
    sites.made.iter().any(is_it)
}

/// Where a reference says its namespace: in a field beside it, or in front of the name as `namespace/name`.
pub fn namespace_field<'a>(site: &'a Site, referent: &'a Referent) -> Option<TextField<'a>> {
    match (&referent.namespace, &site.part) {
        (Some(namespace), Some(name)) => {
            let start = name.start.checked_sub(namespace.len() + 1)?;
            Some(TextField { path: &site.path, part: Some(start..start + namespace.len()) })
        }
        _ => Some(TextField { path: referent.namespace_path.as_ref()?, part: None }),
    }
}
