//! The volume sources that both a pod and a PersistentVolume can have.

use crate::cluster::validate::field::Field;
use crate::manifest::syntax::{ABSOLUTE_PATH, DNS_LABEL, DRIVER_NAME, NO_BACKSTEPS, SUBDOMAIN};

pub fn check(kind: &str, source: Field<'_>) {
    match kind {
        "hostPath" | "local" => _ = source.get("path").is(&NO_BACKSTEPS),
        "nfs" => _ = source.get("path").is(&ABSOLUTE_PATH),
        "awsElasticBlockStore" | "gcePersistentDisk" => _ = source.get("partition").within(0..=255),
        "iscsi" => {
            source.get("lun").within(0..=255);
            let iqn = source.get("iqn");
            iqn.must(
                ["iqn", "eui", "naa"].iter().any(|start| iqn.str().starts_with(start)),
                "start with `iqn`, `eui` or `naa`",
            );
        }
        "fc" => {
            source.exactly_one(&["targetWWNs", "wwids"]);
            source.get("lun").required_if(source.has("targetWWNs"), "with `targetWWNs`").within(0..=255);
        }
        "azureDisk" => {
            let start = if source.get("kind").str() == "Managed" { "/subscriptions/" } else { "https://" };
            let uri = source.get("diskURI");
            uri.must(uri.str().starts_with(start), format_args!("start with `{start}` for this `kind` of disk"));
        }
        "storageos" => _ = source.get("volumeName").required().is(&DNS_LABEL),
        "flocker" => _ = source.exactly_one(&["datasetName", "datasetUUID"]),
        "csi" => {
            source.get("driver").is(&DRIVER_NAME);
            source
                .find("nodePublishSecretRef")
                .into_iter()
                .for_each(|secret| _ = secret.get("name").required().is(&SUBDOMAIN));
        }
        _ => {}
    }
}
