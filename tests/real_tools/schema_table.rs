//! The built-in schema table against the server that it describes.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::apiserver::script;

#[test]
#[ignore = "needs kube-apiserver, etcd and kubectl"]
fn the_committed_table_is_what_the_server_gives() {
    let fresh = tempfile::tempdir().unwrap();
    assert!(Command::new(script("schema_table.py")).arg(fresh.path()).status().unwrap().success());
    let committed = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/schema");
    for name in ["kinds.txt", "types.txt"] {
        let is_current = fs::read(fresh.path().join(name)).unwrap() == fs::read(committed.join(name)).unwrap();
        assert!(is_current, "{name} is stale; run tests/real_tools/schema_table.py assets/schema");
    }
}
