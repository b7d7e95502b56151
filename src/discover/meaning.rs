//! What a rule can say about a place.

use smol_str::SmolStr;

use super::{SelectorForm, SelectorRole};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Meaning {
    Image,
    /// Names a repository or a part of an image, so a rewrite could break it.
    PossibleImage,
    Reference(ReferenceRule),
    /// A controller makes an object of this kind under this name.
    Makes(SmolStr),
    /// A controller makes objects of any kind whose names start with this one.
    MakesFamily,
    Selector(SelectorRole, SelectorForm),
    /// Has a `metadata` that is handed on to what is made from it.
    Template,
    /// `$(NAME)` is replaced here.
    Variable,
    /// An argument or environment value: takes variables, and may mention an image or a name.
    Text,
    /// The content of a file, which may mention images.
    File,
    /// The `helm` of an Argo CD source, whose values are spread over three fields.
    ArgoHelm,
    Trust(Trust),
}

/// How far names and shapes are trusted below a place, from the most to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Trust {
    Full,
    /// The settings of a cloud resource: only `…Ref` names objects, and only a full reference is an image.
    Cloud,
    /// Input for another program: references are no more than possible.
    Foreign,
    /// Rules alone count.
    RulesOnly,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct ReferenceRule {
    pub target: ReferentKind,
    pub presence: Presence,
    pub is_only_possible: bool,
    /// A keyword that stands where a name could.
    pub except: Option<SmolStr>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum ReferentKind {
    /// This kind, unless a `kind` beside the name says otherwise.
    Kind { kind: SmolStr, group: Option<SmolStr> },
    /// What the field's name suggests, which may be only the end of the real kind's name.
    Guess(SmolStr),
    /// Whatever the `kind` beside the name says.
    Stated,
    /// Whatever the `resources` beside the name say.
    Resource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Presence {
    Needed,
    Optional,
    /// The controller of the referring object makes it.
    Made,
}

impl Meaning {
    pub fn parse(text: &str) -> Option<Self> {
        let words: Vec<_> = text.split(' ').collect();
        Some(match words[..] {
            ["image"] => Self::Image,
            ["image", "possible"] => Self::PossibleImage,
            ["makes", "family"] => Self::MakesFamily,
            ["makes", kind] => Self::Makes(kind.into()),
            ["selects", role] => Self::Selector(selector_role(role)?, SelectorForm::LabelSelector),
            ["selects", role, "plain"] => Self::Selector(selector_role(role)?, SelectorForm::Labels),
            ["template"] => Self::Template,
            ["variable"] => Self::Variable,
            ["text"] => Self::Text,
            ["file"] => Self::File,
            ["argo-helm"] => Self::ArgoHelm,
            ["skip"] => Self::Trust(Trust::RulesOnly),
            ["foreign"] => Self::Trust(Trust::Foreign),
            ["cloud"] => Self::Trust(Trust::Cloud),
            _ => Self::Reference(ReferenceRule::parse(&words)?),
        })
    }
}

fn selector_role(word: &str) -> Option<SelectorRole> {
    match word {
        "own-pods" => Some(SelectorRole::OwnPods),
        "pods" => Some(SelectorRole::Pods),
        "pods-elsewhere" => Some(SelectorRole::PodsElsewhere),
        _ => None,
    }
}

impl ReferenceRule {
    pub fn to(target: ReferentKind) -> Self {
        Self { target, presence: Presence::Needed, is_only_possible: false, except: None }
    }

    fn parse(words: &[&str]) -> Option<Self> {
        let (target, modifiers) = words.split_first()?;
        let mut rule = Self::to(match *target {
            "object" => ReferentKind::Stated,
            "resource" => ReferentKind::Resource,
            kind if kind.starts_with(char::is_uppercase) => ReferentKind::parse(kind),
            _ => return None,
        });
        for modifier in modifiers {
            match *modifier {
                "optional" => rule.presence = Presence::Optional,
                "made" => rule.presence = Presence::Made,
                "possible" => rule.is_only_possible = true,
                other => rule.except = Some(other.strip_prefix("except=")?.into()),
            }
        }
        Some(rule)
    }
}

impl ReferentKind {
    /// Reads `Secret` or `Gateway.networking.istio.io`.
    pub fn parse(text: &str) -> Self {
        let (kind, group) = text.split_once('.').map_or((text, None), |(kind, group)| (kind, Some(group.into())));
        Self::Kind { kind: kind.into(), group }
    }
}
