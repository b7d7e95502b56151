//! Judging for a cluster whose release nobody named.

use crate::schema::{KubeVersion, Schemas};
use crate::source::Finding;

/// How much one release has against an object. The least is the default.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Objections {
    /// The release lacks the kind or a field. That hides whatever else is wrong there, so it outweighs any count.
    pub lacks_api: bool,
    pub faults: usize,
}

/// The findings of the first possible release that objects least.
pub fn most_lenient(schemas: &Schemas, validate: impl Fn(KubeVersion) -> (Vec<Finding>, Objections)) -> Vec<Finding> {
    let (mut findings, mut least) = validate(schemas.oldest_release());
    for release in KubeVersion::known().skip(1) {
        if schemas.kube_version.is_some() || least == Objections::default() {
            break;
        }
        let (others, objections) = validate(release);
        if objections < least {
            (findings, least) = (others, objections);
        }
    }
    findings
}
