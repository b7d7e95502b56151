//! All that refers to one object.

use crate::discover::{ObjectIndex, Site};
use crate::manifest::ObjectId;
use crate::model::Built;

pub struct Reference<'a> {
    pub object: ObjectIndex,
    pub site: &'a Site,
    /// The deploy tool renames the object and leaves this reference as it was.
    pub is_missed: bool,
}

/// `None` if the target has no such object.
pub fn references_to<'a>(built: &'a Built, id: &ObjectId) -> Option<Vec<Reference<'a>>> {
    let inventory = built.inventory();
    let target = inventory.named(&id.name).iter().copied().find(|&index| inventory.object(index).id() == *id)?;
    let resolved = inventory.referrers(target).into_iter();
    let mut found: Vec<_> = resolved.map(|(object, site)| Reference { object, site, is_missed: false }).collect();
    for miss in built.misses().iter().filter(|miss| miss.expected == inventory.object(target).name()) {
        if let Some(site) = inventory.sites(miss.object).fields.iter().find(|site| site.path == miss.path)
            && inventory.resolve(miss.object, site).is_none()
            && inventory.intended(miss.object, site) == Some(target)
        {
            found.push(Reference { object: miss.object, site, is_missed: true });
        }
    }
    Some(found)
}
