//! The platforms that a pod's nodes may have, and which images each of them runs.

use std::fmt;
use std::str::FromStr;

use smol_str::SmolStr;

use crate::yaml::Node;

const ARCH_LABELS: [&str; 2] = ["kubernetes.io/arch", "beta.kubernetes.io/arch"];
const OS_LABELS: [&str; 2] = ["kubernetes.io/os", "beta.kubernetes.io/os"];
/// The first that a pod allows is assumed when nothing names an architecture.
const USUAL_ARCHITECTURES: [&str; 2] = ["amd64", "arm64"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Platform {
    os: SmolStr,
    architecture: SmolStr,
    variant: Option<SmolStr>,
}

/// What a pod's selector and required affinity say about its nodes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Placement {
    os: Allowed,
    architecture: Allowed,
}

/// The values that one node label may have.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Allowed {
    /// Any, when empty.
    only: Vec<SmolStr>,
    except: Vec<SmolStr>,
}

/// The platforms that an image must serve.
#[derive(Clone, Debug, PartialEq)]
pub struct WantedPlatforms {
    pub platforms: Vec<Platform>,
    /// No flag, selector or node names an architecture.
    pub is_assumed: bool,
}

impl Platform {
    pub fn new(os: &str, architecture: &str, variant: Option<&str>) -> Self {
        let architecture = match architecture {
            "x86_64" | "x86-64" => "amd64",
            "aarch64" => "arm64",
            "i386" => "386",
            other => other,
        };
        let variant = variant.filter(|variant| !variant.is_empty()).map(Into::into);
        Self { os: os.into(), architecture: architecture.into(), variant }
    }

    /// How far an image built for `built` is from this node's own platform; the runtime takes the nearest.
    /// None if the node refuses it. A node runs earlier variants, and the 32-bit form of its architecture.
    pub fn distance_to(&self, built: &Self) -> Option<u32> {
        const OTHER_ARCHITECTURE: u32 = 100;
        if self.os != built.os {
            return None;
        }
        match (self.architecture.as_str(), built.architecture.as_str()) {
            (own, other) if own == other => self.level().checked_sub(built.level()),
            ("amd64", "386") | ("arm64", "arm") => Some(OTHER_ARCHITECTURE.saturating_sub(built.level())),
            _ => None,
        }
    }

    /// The number in the variant, or the one that the architecture implies.
    fn level(&self) -> u32 {
        let written = self.variant.as_deref().and_then(|it| it.trim_start_matches('v').split('.').next()?.parse().ok());
        written.unwrap_or(match self.architecture.as_str() {
            "arm64" => 8,
            "arm" => 7,
            _ => 1,
        })
    }
}

impl Placement {
    pub(super) fn of(pod_spec: &Node) -> Self {
        let mut os = Allowed::read(pod_spec, OS_LABELS);
        if os.only.is_empty() {
            os.only.extend(pod_spec.dig(&["os", "name"]).and_then(Node::text).map(SmolStr::from));
        }
        Self { os, architecture: Allowed::read(pod_spec, ARCH_LABELS) }
    }

    /// Those of `nodes` that the pod may land on, or else what the pod itself calls for.
    pub fn wanted(&self, nodes: &[Platform]) -> WantedPlatforms {
        let fits = |node: &&Platform| self.os.allows(&node.os) && self.architecture.allows(&node.architecture);
        let mut platforms: Vec<_> = nodes.iter().filter(fits).cloned().collect();
        // Only a pod that asks for Windows is meant for it.
        if platforms.iter().any(|node| node.os == "linux") {
            platforms.retain(|node| node.os == "linux");
        }
        if !platforms.is_empty() {
            return WantedPlatforms { platforms, is_assumed: false };
        }
        let os = self.os.only.first().filter(|_| !self.os.allows("linux")).map_or("linux", SmolStr::as_str);
        let mut architectures: Vec<_> = self.architecture.only.iter().map(SmolStr::as_str).collect();
        let is_assumed = architectures.is_empty();
        if is_assumed {
            let usual = USUAL_ARCHITECTURES.into_iter().find(|usual| self.architecture.allows(usual));
            architectures.push(usual.unwrap_or(USUAL_ARCHITECTURES[0]));
        }
        let platforms = architectures.into_iter().map(|architecture| Platform::new(os, architecture, None)).collect();
        WantedPlatforms { platforms, is_assumed }
    }
}

impl Allowed {
    fn read(pod_spec: &Node, labels: [&str; 2]) -> Self {
        if let Some(value) = labels.iter().find_map(|label| pod_spec.get("nodeSelector")?.text_of(label)) {
            return Self { only: vec![value.into()], except: Vec::new() };
        }
        let required = ["affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution"];
        let terms = pod_spec.dig(&required).and_then(|it| it.get("nodeSelectorTerms")).map_or(&[][..], Node::items);
        let values = |term: &Node, operator: &str| -> Vec<SmolStr> {
            let expressions = term.get("matchExpressions").map_or(&[][..], Node::items).iter();
            expressions
                .filter(|it| labels.contains(&it.text_of("key").unwrap_or_default()))
                .filter(|it| it.text_of("operator") == Some(operator))
                .flat_map(|it| it.get("values").map_or(&[][..], Node::items))
                .filter_map(|value| value.text().map(SmolStr::from))
                .collect()
        };
        // A node needs to match only one term, so a limit counts only if every term has it.
        let mut only: Vec<_> = terms.iter().flat_map(|term| values(term, "In")).collect();
        if terms.iter().any(|term| values(term, "In").is_empty()) {
            only.clear();
        }
        only.sort();
        only.dedup();
        let mut except = terms.first().map(|term| values(term, "NotIn")).unwrap_or_default();
        except.retain(|value| terms.iter().all(|term| values(term, "NotIn").contains(value)));
        Self { only, except }
    }

    fn allows(&self, value: &str) -> bool {
        (self.only.is_empty() || self.only.iter().any(|only| only == value))
            && !self.except.iter().any(|except| except == value)
    }
}

/// `linux/amd64, linux/arm64`
pub(super) fn list(platforms: &[Platform]) -> String {
    platforms.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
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
    use crate::manifest::fixture::object;

    fn wanted(spec: &str, nodes: &[&str]) -> String {
        let nodes: Vec<Platform> = nodes.iter().map(|node| node.parse().unwrap()).collect();
        let wanted = Placement::of(object(spec).root()).wanted(&nodes);
        list(&wanted.platforms) + if wanted.is_assumed { "?" } else { "" }
    }

    fn affinity(terms: &[&str]) -> String {
        let term = |rule: &&str| format!("{{matchExpressions: [{{key: kubernetes.io/arch, operator: {rule}}}]}}");
        let terms = terms.iter().map(term).collect::<Vec<_>>().join(", ");
        let required = "requiredDuringSchedulingIgnoredDuringExecution";
        format!("{{affinity: {{nodeAffinity: {{{required}: {{nodeSelectorTerms: [{terms}]}}}}}}}}")
    }

    #[test]
    fn a_node_runs_its_own_and_earlier_variants() {
        let distance = |node: &str, built: &str| node.parse::<Platform>().unwrap().distance_to(&built.parse().unwrap());
        assert_eq!(distance("linux/aarch64", "linux/arm64/v8"), Some(0));
        assert_eq!(distance("linux/amd64", "linux/amd64/v1"), Some(0));
        assert_eq!(distance("linux/arm/v7", "linux/arm/v6"), Some(1));
        assert_eq!(distance("linux/amd64/v3", "linux/amd64"), Some(2));
        assert_eq!(distance("linux/amd64", "linux/amd64/v3"), None);
        assert_eq!(distance("linux/arm/v6", "linux/arm/v7"), None);
        assert_eq!(distance("linux/amd64", "windows/amd64"), None);
        assert!("amd64".parse::<Platform>().is_err());
    }

    #[test]
    fn the_pod_narrows_the_nodes_and_outranks_them() {
        let (arm, mixed) = ("{nodeSelector: {kubernetes.io/arch: arm64}}", ["linux/amd64", "linux/arm64/v9"]);
        assert_eq!(wanted("{}", &[]), "linux/amd64?");
        assert_eq!(wanted("{}", &mixed), "linux/amd64, linux/arm64/v9");
        assert_eq!(wanted("{}", &["linux/amd64", "windows/amd64"]), "linux/amd64");
        assert_eq!(wanted(arm, &mixed), "linux/arm64/v9");
        assert_eq!(wanted(arm, &["linux/amd64"]), "linux/arm64");
        assert_eq!(wanted("{nodeSelector: {kubernetes.io/os: windows}}", &[]), "windows/amd64?");
    }

    #[test]
    fn terms_of_an_affinity_are_alternatives() {
        assert_eq!(wanted(&affinity(&["In, values: [s390x]", "In, values: [arm64]"]), &[]), "linux/arm64, linux/s390x");
        assert_eq!(wanted(&affinity(&["In, values: [arm64]", "Exists"]), &[]), "linux/amd64?");
        assert_eq!(wanted(&affinity(&["NotIn, values: [amd64]"]), &[]), "linux/arm64?");
    }
}
