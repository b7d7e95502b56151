//! The rewrite rules that were not applied, in one file for each workspace.

use std::path::PathBuf;
use std::{fs, io};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::host::Home;
use crate::rewrite::{Recipe, RuleKind};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    /// A flag without its dashes, and its argument.
    rules: Vec<(String, String)>,
}

fn file_name(workspace: &[PathBuf]) -> String {
    let mut hash = Sha256::new();
    for path in workspace {
        hash.update(path.as_os_str().as_encoded_bytes());
        hash.update([0]);
    }
    let digits: String = hash.finalize().iter().take(12).map(|byte| format!("{byte:02x}")).collect();
    format!("rewrites/{digits}.json")
}

/// What the Rewrites panel held when these paths were last open.
pub fn kept_rules(home: &Home, workspace: &[PathBuf]) -> Result<Recipe, String> {
    let Some(stored) = home.read::<Stored>(&file_name(workspace))? else { return Ok(Recipe::default()) };
    let parse = |(flag, argument): &(String, String)| {
        let kind = RuleKind::ALL.into_iter().find(|kind| kind.flag() == flag);
        let rule = kind.ok_or_else(|| "there is no such rule".to_owned()).and_then(|kind| kind.parse(argument));
        rule.map_err(|cause| format!("The kept rewrite `--{flag}` cannot be read: {cause}"))
    };
    Ok(Recipe { rules: stored.rules.iter().map(parse).collect::<Result<_, _>>()? })
}

pub(super) fn write(home: &Home, workspace: &[PathBuf], recipe: &Recipe) -> io::Result<()> {
    let name = file_name(workspace);
    if recipe.is_empty() {
        return match fs::remove_file(home.path(&name)) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
            outcome => outcome,
        };
    }
    let rules = recipe.rules.iter().map(|rule| (rule.kind().flag().to_owned(), rule.argument())).collect();
    home.write(&name, &Stored { version: VERSION, rules })
}
