//! The kinds that a field's name or description can mean.

use smol_str::SmolStr;

use super::meaning::ReferentKind;
use super::words::{capitalized, singular_words, strip_last, words};

/// Whether a word may mean something else than a kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ambiguity {
    /// It means the kind even alone, as in `storageClass: fast`.
    Never,
    /// It means the kind before `Name` or `Ref`, or above `name`.
    WhenAlone,
    /// It means the kind only before `Ref`, or above a lone `name`.
    Often,
}

pub(super) struct KindName {
    pub target: ReferentKind,
    pub ambiguity: Ambiguity,
}

impl KindName {
    /// A kind of several words, such as ClusterQueue, seldom means anything else.
    pub fn stands_alone(&self) -> bool {
        let is_compound = matches!(&self.target, ReferentKind::Kind { kind, .. } if words(kind).len() > 1);
        self.ambiguity == Ambiguity::Never || self.ambiguity == Ambiguity::WhenAlone && is_compound
    }
}

#[rustfmt::skip]
const ANYWHERE: &[&str] = &[
    "ClusterIssuer", "ConfigMap", "GatewayClass", "Ingress", "IngressClass", "PersistentVolumeClaim",
    "PriorityClass", "RuntimeClass", "Secret", "Service", "ServiceAccount", "StorageClass", "VolumeSnapshotClass",
];
#[rustfmt::skip]
const NAMED: &[&str] = &[
    "ClusterQueue", "ClusterRole", "ClusterSecretStore", "CronJob", "DaemonSet", "DataVolume", "Deployment",
    "DestinationRule", "Gateway", "HTTPRoute", "InferenceService", "Issuer", "LocalQueue", "PersistentVolume",
    "ResourceClaim", "ResourceClaimTemplate", "SecretProviderClass", "SecretStore", "StatefulSet", "VirtualService",
    "VolumeSnapshot",
];
const AMBIGUOUS: &[&str] = &["Cluster"];
const OTHER_SPELLINGS: &[(&str, &str)] = &[
    ("existingclaim", "PersistentVolumeClaim"),
    ("pvc", "PersistentVolumeClaim"),
    ("svc", "Service"),
    ("volumeclaim", "PersistentVolumeClaim"),
];

/// What the kinds that other kinds point to tend to be called, in any project.
#[rustfmt::skip]
const OFTEN_KINDS: &[&str] = &[
    "backup", "bus", "cluster", "filesystem", "flavor", "middleware", "policy", "pool", "schedule", "snapshot", "store",
];
/// Even where a kind is called so, such a name is the one inside the database or the broker, not an object's.
#[rustfmt::skip]
const INSIDE_A_PRODUCT: &[&str] = &[
    "account", "bucket", "database", "group", "host", "index", "node", "publication", "queue", "role", "table", "topic",
    "user",
];

const PARTS: &[&str] = &["container", "field", "key", "port", "s"];
#[rustfmt::skip]
const AFTER_A_KIND: &[&str] = &[
    "CR", "custom", "for", "from", "in", "instance", "object", "on", "resource", "that", "this", "to", "used",
    "where", "which", "with",
];

/// The well-known kinds, and those around the object at hand.
pub(super) struct KindNames<'a> {
    pub own_kind: &'a str,
    /// The kinds that CRDs at hand define in the object's API group and its neighbours.
    pub family: &'a [SmolStr],
}

impl KindNames<'_> {
    /// The kind that `words` end in, the longest first.
    pub fn ending(&self, words: &[String]) -> Option<KindName> {
        let longest = words.len().saturating_sub(5);
        (longest..words.len()).find_map(|start| self.exactly(&words[start..], start == 0))
    }

    fn exactly(&self, phrase: &[String], is_whole_name: bool) -> Option<KindName> {
        let text = phrase.concat();
        let text = OTHER_SPELLINGS.iter().find(|(short, _)| *short == text).map_or(text.as_str(), |(_, kind)| kind);
        let among = |kinds: &[&str], ambiguity| {
            let kind = kinds.iter().find(|kind| kind.eq_ignore_ascii_case(text))?;
            let target = if ambiguity == Ambiguity::Often { self.completed(phrase) } else { ReferentKind::parse(kind) };
            Some(KindName { target, ambiguity })
        };
        let in_family = || {
            let kind = self.family.iter().find(|kind| kind.eq_ignore_ascii_case(text))?;
            let is_distinct = phrase.len() > 1 || is_whole_name && self.is_about(kind);
            Some(KindName {
                target: ReferentKind::parse(kind),
                ambiguity: if is_distinct { Ambiguity::WhenAlone } else { Ambiguity::Often },
            })
        };
        let in_own_kind = || {
            let kind = capitalized(phrase);
            (is_whole_name && self.is_about(&kind))
                .then(|| KindName { target: ReferentKind::Guess(kind.into()), ambiguity: Ambiguity::WhenAlone })
        };
        among(ANYWHERE, Ambiguity::Never)
            .or_else(|| among(NAMED, Ambiguity::WhenAlone))
            .or_else(in_family)
            .or_else(|| among(AMBIGUOUS, Ambiguity::Often))
            .or_else(in_own_kind)
    }

    /// The kinds of the family that end in `phrase`: a CephBlockPool for `blockPool`.
    pub fn relatives(&self, phrase: &[String]) -> impl Iterator<Item = &SmolStr> {
        let ending = capitalized(phrase);
        self.family.iter().filter(move |kind| ends_in(kind, &ending))
    }

    /// Whether `phrase` could well be the end of the name of another kind.
    pub fn may_be_a_kind(&self, phrase: &[String]) -> bool {
        let is_elsewhere =
            strip_last(phrase, INSIDE_A_PRODUCT).is_some() || phrase.first().is_none_or(|word| word == "external");
        !is_elsewhere
            && !ends_in(self.own_kind, &capitalized(phrase))
            && (strip_last(phrase, OFTEN_KINDS).is_some() || self.relatives(phrase).next().is_some())
    }

    /// `phrase` as a kind, completed from the family if only one kind there ends in it.
    pub fn completed(&self, phrase: &[String]) -> ReferentKind {
        let mut relatives = self.relatives(phrase);
        let only = relatives.next().filter(|_| relatives.next().is_none());
        ReferentKind::Guess(only.cloned().unwrap_or_else(|| capitalized(phrase).into()))
    }

    /// A FleetAutoscaler is about a Fleet, so its `fleetName` is likely to name one.
    fn is_about(&self, kind: &str) -> bool {
        self.own_kind.strip_prefix(kind).is_some_and(|rest| rest.starts_with(char::is_uppercase))
    }

    /// The first kind that a description's opening sentence mentions.
    pub fn mentioned(&self, description: &str) -> Option<ReferentKind> {
        let words: Vec<_> = opening(description).collect();
        // The first word is by custom the field's own name.
        (1..words.len()).find_map(|at| self.spelled(&words[at..])).map(|kind_name| kind_name.target)
    }

    /// The kind in an opening sentence such as "The name of an existing Secret with the password".
    pub fn named_in(&self, description: &str) -> Option<ReferentKind> {
        const FILLERS: &[&str] = &["a", "an", "the", "existing", "kubernetes", "k8s", "referenced", "target", "tls"];
        let words: Vec<_> = opening(description).collect();
        let introduces = |pair: &[&str]| {
            let first = pair[0].to_ascii_lowercase();
            matches!((first.as_str(), pair[1]), ("name" | "names", "of") | ("reference" | "refers", "to"))
        };
        let at = words.windows(2).position(introduces)?;
        // "The revision name of the Rollout" is not the Rollout's name.
        let is_qualified =
            at > 1 && words[at].starts_with("name") && !matches!(words[at - 1], "the" | "a" | "is" | "of");
        let rest = Some(&words[at + 2..]).filter(|_| !is_qualified)?;
        let rest = &rest[rest.iter().position(|word| !FILLERS.contains(&word.to_ascii_lowercase().as_str()))?..];
        let kind_name = self.spelled(rest)?;
        // "The name of the Kafka topic" is not that of a Kafka, nor "the name of the Secret key" that of a Secret.
        let ends_there = rest.get(1).is_none_or(|next| match kind_name.ambiguity {
            Ambiguity::Never => !PARTS.contains(next),
            Ambiguity::WhenAlone | Ambiguity::Often => AFTER_A_KIND.contains(next),
        });
        ends_there.then_some(kind_name.target)
    }

    /// The kind that a run of prose starts with. In lower case only the unmistakable ones count.
    fn spelled(&self, prose: &[&str]) -> Option<KindName> {
        let pair = prose.get(..2).and_then(|pair| self.exactly(&words(&pair.join(" ")), false));
        if let Some(kind_name) = pair.filter(|kind_name| kind_name.ambiguity == Ambiguity::Never) {
            return Some(kind_name);
        }
        let word = prose.first()?;
        let kind_name = self.exactly(&singular_words(word), false)?;
        let is_unmistakable = kind_name.ambiguity == Ambiguity::Never && !word.starts_with("service");
        (is_unmistakable || word.starts_with(char::is_uppercase)).then_some(kind_name)
    }
}

fn opening(description: &str) -> impl Iterator<Item = &str> {
    let sentence = description.split(". ").next().and_then(|start| start.split(".\n").next()).unwrap_or_default();
    sentence.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).take(24)
}

/// By whole words.
fn ends_in(long: &str, short: &str) -> bool {
    let end = long.len().checked_sub(short.len()).and_then(|start| long.get(start..));
    end.is_some_and(|end| end.starts_with(char::is_uppercase) && end.eq_ignore_ascii_case(short))
}

/// Whether a field whose name suggests `guess` could mean `kind`: `poolRef` a WorkerPool, `defaultPoolRef` a Pool.
pub(super) fn fits_guess(guess: &str, kind: &str) -> bool {
    match (guess, kind) {
        (_, "ConfigMap" | "Secret") => {
            ["Config", "Configuration", "Data", "Secret"].iter().any(|end| guess.ends_with(end))
        }
        ("Secret" | "Service", _) => kind == guess,
        _ => ends_in(kind, guess) || ends_in(guess, kind),
    }
}
