//! What is asked of a registry, and what came of it.

use std::fmt;
use std::str::FromStr;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::Login;

/// Equal requests are sent once.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Request {
    pub registry: SmolStr,
    pub repository: String,
    /// A digest, or else a tag.
    pub version: SmolStr,
    /// What the kubelet would try, in order, each with the name of its Secret.
    pub logins: Vec<(SmolStr, Login)>,
    /// What the pod's `nodeSelector` calls for.
    pub platform: Option<Platform>,
}

pub type Answers = FxHashMap<Request, Answer>;

#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    pub outcome: Outcome,
    /// The Secret whose login was sent.
    pub secret: Option<SmolStr>,
    /// Present when the pod was turned away and the user asked for a second try.
    pub own_login: Option<OwnLogin>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum OwnLogin {
    Absent,
    Unreadable(String),
    Tried(Outcome),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Served {
        digest: String,
        platform: Option<Platform>,
    },
    NoPlatform {
        wanted: Platform,
        available: Vec<Platform>,
    },
    /// The repository is there. `nearest` are its tags most like the one asked for.
    NoVersion {
        nearest: Vec<String>,
    },
    NoRepository,
    /// The registry would not list tags, so either the repository or the version is missing.
    NotFound,
    /// 401 or 403, which many registries also give for what does not exist.
    Denied,
    /// The login itself was turned down.
    LoginRejected,
    RateLimited {
        retry_after_seconds: Option<u64>,
    },
    /// Schema 1, which current runtimes no longer pull.
    ObsoleteFormat,
    NotResolved {
        host: String,
    },
    Refused {
        address: String,
    },
    Tls(TlsFault),
    PlainHttp,
    TimedOut,
    /// Anything else that kept the question from being answered.
    Unanswered(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum TlsFault {
    UnknownAuthority,
    Expired,
    WrongName,
    Other(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Platform {
    os: SmolStr,
    architecture: SmolStr,
    variant: Option<SmolStr>,
}

impl Request {
    pub fn is_by_digest(&self) -> bool {
        self.version.contains(':')
    }
}

impl Outcome {
    /// Whether another login might get a different answer.
    pub fn may_be_about_access(&self) -> bool {
        matches!(self, Self::Denied | Self::LoginRejected | Self::NoRepository | Self::NotFound)
    }

    pub fn proves_access(&self) -> bool {
        matches!(self, Self::Served { .. } | Self::NoPlatform { .. } | Self::NoVersion { .. } | Self::ObsoleteFormat)
    }
}

impl Platform {
    pub fn new(os: &str, architecture: &str, variant: Option<&str>) -> Self {
        let architecture = match architecture {
            "x86_64" | "x86-64" => "amd64",
            "aarch64" => "arm64",
            other => other,
        };
        Self { os: os.into(), architecture: architecture.into(), variant: variant.map(Into::into) }
    }

    /// Whether a node of this platform runs an image built for `built`. It runs earlier variants too.
    pub fn runs(&self, built: &Self) -> bool {
        (&self.os, &self.architecture) == (&built.os, &built.architecture)
            && (self.variant.is_none() || built.variant <= self.variant)
    }
}

impl FromStr for Platform {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts: Vec<_> = text.split('/').collect();
        match parts[..] {
            [os, architecture, ref variant @ ..] if variant.len() <= 1 && !parts.contains(&"") => {
                Ok(Self::new(os, architecture, variant.first().copied()))
            }
            _ => Err("expected OS/ARCH or OS/ARCH/VARIANT, such as linux/arm64"),
        }
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.os, self.architecture)?;
        self.variant.as_ref().map_or(Ok(()), |variant| write!(f, "/{variant}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_runs_its_own_and_earlier_variants() {
        let runs = |node: &str, built: &str| node.parse::<Platform>().unwrap().runs(&built.parse().unwrap());
        assert!(runs("linux/aarch64", "linux/arm64/v8") && runs("linux/arm/v7", "linux/arm/v6"));
        assert!(!runs("linux/arm/v6", "linux/arm/v7") && !runs("linux/amd64", "windows/amd64"));
        assert!("amd64".parse::<Platform>().is_err());
    }
}
