//! Roles and their bindings.

use super::metadata::label_selector;
use crate::cluster::validate::field::Field;
use crate::manifest::syntax::{PATH_SEGMENT, SUBDOMAIN};

const GROUP: &str = "rbac.authorization.k8s.io";

fn is_cluster_wide(root: Field<'_>) -> bool {
    root.get("kind").str().starts_with("Cluster")
}

pub fn role(root: Field<'_>) {
    for rule in root.get("rules").items() {
        let urls = rule.get("nonResourceURLs").forbidden_if(!is_cluster_wide(root), "in a Role, only in a ClusterRole");
        if urls.is_given() {
            let names_resources = ["apiGroups", "resources", "resourceNames"].into_iter().any(|key| rule.has(key));
            urls.forbidden_if(names_resources, "in the same rule as resources");
        } else {
            rule.get("apiGroups").required_if(true, "in a rule for resources; the core group is `\"\"`");
            rule.get("resources").required();
        }
    }
    if let Some(aggregation) = root.find("aggregationRule") {
        aggregation.get("clusterRoleSelectors").required().items().for_each(label_selector);
    }
}

pub fn binding(root: Field<'_>) {
    let role = root.get("roleRef");
    role.get("apiGroup").one_of(&[GROUP]);
    role.get("kind").one_of(if is_cluster_wide(root) { &["ClusterRole"] } else { &["Role", "ClusterRole"] });
    role.get("name").is(&PATH_SEGMENT);
    for subject in root.get("subjects").items() {
        if subject.get("kind").one_of(&["ServiceAccount", "User", "Group"]).str() == "ServiceAccount" {
            subject.get("name").is(&SUBDOMAIN);
            subject.get("apiGroup").forbidden_if(true, "for a ServiceAccount, which is in the core group");
            subject.get("namespace").required_if(is_cluster_wide(root), "for a ServiceAccount in a ClusterRoleBinding");
        } else {
            subject.get("apiGroup").one_of(&[GROUP]);
        }
    }
}
