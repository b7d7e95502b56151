//! The finding codes. Their names are a contract with users' scripts.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Ordered from the most to the least serious.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

macro_rules! codes {
    ($($variant:ident $name:literal $severity:ident $summary:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum Code {
            $(#[serde(rename = $name)] $variant,)*
        }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The usual severity; a check may lower it when it is less sure.
            pub fn severity(self) -> Severity {
                match self { $(Self::$variant => Severity::$severity,)* }
            }

            pub fn summary(self) -> &'static str {
                match self { $(Self::$variant => $summary,)* }
            }
        }
    };
}

codes! {
    YamlSyntax "yaml-syntax" Error "The file is not YAML that kubectl can read",
    DuplicateKey "duplicate-key" Error "A mapping has the same key twice",
    UnreadableFile "unreadable-file" Error "A file could not be read",
    LimitExceeded "limit-exceeded" Error "The input is past one of kubeloupe's limits",
    InvalidConfig "invalid-config" Error "A configuration file is not valid",
    TemplateSkipped "template-skipped" Warning "Helm templates were not rendered",
    NotBuilt "not-built" Warning "Something that is deployed could not be seen",
    DuplicateObject "duplicate-object" Error "Two objects have the same kind, namespace and name",
    DanglingReference "dangling-reference" Warning "A reference names an object that is not in these files",
    EmptySelector "empty-selector" Warning "A selector matches no pod in these files",

    BuildFailed "build-failed" Error "The deploy tool cannot build this target",
    MissedImage "missed-image" Error "The deploy tool does not reach an image that a rule was meant for",
    MissedReference "missed-reference" Error "An object was renamed and a reference to it was not",
    MissedLabel "missed-label" Error "A selector gained a label that its pods did not",
    UnusedImageRule "unused-image-rule" Error "An image rule matches no image",
    UnusedRule "unused-rule" Warning "A rule or patch changes nothing",
    UnknownValue "unknown-value" Warning "A chart has no such value, but one that is spelled nearly alike",
    MisprintedValue "misprinted-value" Warning "A chart prints a value otherwise than it was meant",
    RuleOverreach "rule-overreach" Warning "A rule or patch reaches more than it seems to",
    UnsetVariable "unset-variable" Warning "Nothing sets a variable that Flux substitutes",
    RetypedVariable "retyped-variable" Warning "A quoted variable does not stay a string",
    BrokenSeal "broken-seal" Error "A SealedSecret was renamed or moved, so it cannot be unsealed",
    GuessedScope "guessed-scope" Warning "An object was given a namespace, and its kind may have none",
    AlteredText "altered-text" Warning "kustomize changes the line breaks of a folded text",

    InvalidField "invalid-field" Error "The API server refuses this field",
    RemovedApi "removed-api" Error "This API version is no longer served",
    UnknownApi "unknown-api" Error "No such kind is served at this API version",
    DeprecatedApi "deprecated-api" Warning "This API version is due for removal",
    NotChecked "not-checked" Warning "A rule could not be evaluated",
    NoSchema "no-schema" Note "No CRD is at hand, so the fields were not checked",

    CannotConvert "cannot-convert" Error "An object cannot be converted without a cluster, or without its CRD",
    LossyConversion "lossy-conversion" Warning "A conversion drops a field",

    InvalidImage "invalid-image" Error "No node can pull an image written this way",
    PullSecretNamespace "pull-secret-namespace" Error "The pull secret is in another namespace than the pod",
    PullSecretType "pull-secret-type" Error "The pull secret does not hold a usable Docker login",
    PullSecretRegistry "pull-secret-registry" Warning "The pull secret has no login for the image's registry",
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Code {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::ALL.iter().copied().find(|code| code.name() == name).ok_or_else(|| format!("no code is named `{name}`"))
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        })
    }
}
