//! The findings that depend on how a target's tool sends an object.

use std::sync::Arc;

use super::Built;
use crate::cluster::{Method, client_faults};
use crate::discover::ObjectIndex;
use crate::source::Finding;

impl Built {
    /// `findings` are the object's others.
    pub(super) fn add_client_faults(&self, index: ObjectIndex, findings: &mut Vec<Arc<Finding>>) {
        let (object, schemas) = (&self.build.objects[index.0], &self.discovery().schemas);
        // What kubectl's client can send, any can.
        let is_sendable = || client_faults(object, Method::ClientSide, schemas).is_empty();
        if self.view.is_sendable.get(object.root(), is_sendable) {
            return;
        }
        let method = self.target.applier().handling(object, &self.build.charts).method;
        for fault in client_faults(object, method, schemas) {
            // Where the server itself refuses a repeated item, that says it all.
            if !findings.iter().any(|known| known.is_error() && known.path.is_some() && known.path == fault.path) {
                findings.push(Arc::new(fault));
            }
        }
    }
}
