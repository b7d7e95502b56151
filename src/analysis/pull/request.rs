//! What is asked of a registry, and what came of it.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{Login, Placement, Platform, WantedPlatforms};

/// Equal requests are sent once.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Request {
    pub registry: SmolStr,
    pub repository: String,
    /// A digest, or else a tag.
    pub version: SmolStr,
    /// What the kubelet would try, in order, each with the name of its Secret.
    pub logins: Vec<(SmolStr, Login)>,
    /// None for a field that takes any artifact, such as an image volume.
    pub placement: Option<Placement>,
    /// The platforms of the cluster's nodes, if it was read.
    pub nodes: Vec<Platform>,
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
        /// None where any artifact will do.
        wanted: Option<WantedPlatforms>,
    },
    NoPlatform {
        wanted: WantedPlatforms,
        /// Those of `wanted` that get no image.
        missing: Vec<Platform>,
        available: Vec<Platform>,
    },
    /// The manifest points to a child or a configuration that the registry no longer has.
    Incomplete {
        platform: Platform,
        digest: String,
    },
    /// A chart, a signature or another artifact.
    NotAnImage {
        media_type: String,
    },
    /// The repository is there. `nearest` are its tags most like the one asked for.
    NoVersion {
        nearest: Vec<String>,
    },
    NoRepository,
    /// The registry would not list tags, so either the repository or the version is missing.
    NotFound,
    /// 401 or 403, which many registries also give for what does not exist.
    Denied {
        /// The registry's own words for a 403.
        reason: Option<String>,
    },
    /// 412: a policy of the registry holds the image back.
    Blocked {
        reason: Option<String>,
    },
    /// The login itself was turned down.
    LoginRejected,
    RateLimited {
        retry_after_seconds: Option<u64>,
    },
    /// The manifest is there, but the rate limit is used up.
    NoPullsLeft,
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

impl Request {
    pub fn is_by_digest(&self) -> bool {
        self.version.contains(':')
    }
}

impl Outcome {
    /// Whether another login might get a different answer.
    pub fn may_be_about_access(&self) -> bool {
        matches!(self, Self::Denied { .. } | Self::LoginRejected | Self::NoRepository | Self::NotFound)
    }

    pub fn proves_access(&self) -> bool {
        self.proves_existence() || matches!(self, Self::NoVersion { .. })
    }

    /// Whether the registry has shown a manifest under this name.
    pub fn proves_existence(&self) -> bool {
        matches!(
            self,
            Self::Served { .. }
                | Self::NoPlatform { .. }
                | Self::Incomplete { .. }
                | Self::NotAnImage { .. }
                | Self::NoPullsLeft
                | Self::ObsoleteFormat
        )
    }
}
