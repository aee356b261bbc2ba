//! What the definition of a field or an enum value says about its use in options.

use super::settings::misplaced;
use super::standard::TARGETS;
use super::{Setting, Settings, Target};
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{Item, Span};
use crate::proto::edition;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Usage {
    /// Descriptors leave it out.
    pub source_only: bool,
    /// A bit for each [`Target`], or none if any will do.
    targets: u16,
    pub support: Support,
}

/// The editions in a `feature_support`, and where that is.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Support {
    pub lifetime: Lifetime,
    span: Span,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Lifetime {
    introduced: Option<u32>,
    deprecated: Option<u32>,
    removed: Option<u32>,
    has_warning: bool,
    has_error: bool,
}

impl Usage {
    pub fn read(settings: &Settings) -> Result<Self> {
        let targets = settings.all("targets").iter().filter_map(Setting::number);
        let support = settings.get("feature_support").and_then(Support::read).unwrap_or_default();
        if let Some(fault) = support.lifetime.fault() {
            return Err(Diagnostic::new(support.span, fault));
        }
        Ok(Self {
            source_only: matches!(settings.choice("retention"), Some(("RETENTION_SOURCE", _))),
            targets: targets.fold(0, |bits, number| bits | 1 << number),
            support,
        })
    }

    /// Refuses the use of `item` at `span`, in a file of this edition, if it is out of place or time.
    pub fn check(&self, item: &Item, span: Span, target: Target, edition: u32) -> Result<()> {
        let (name, allows) = (&item.name, |target: &Target| self.targets & 1 << *target as u16 != 0);
        if self.targets != 0 && !allows(&target) {
            return Err(misplaced(name, span, target, TARGETS.iter().copied().filter(allows)));
        }
        let what = match self.support.lifetime {
            Lifetime { introduced: Some(first), .. } if edition < first => {
                format!("it needs {}", edition::describe(first))
            }
            Lifetime { removed: Some(end), .. } if edition >= end => {
                format!("it is removed in {}", edition::describe(end))
            }
            _ => return Ok(()),
        };
        let message = format!("`{name}` is not allowed in {}", edition::describe(edition));
        Err(Diagnostic::new(span, message).related(self.support.span, what))
    }
}

impl Support {
    fn read(setting: &Setting) -> Option<Self> {
        let fields = setting.fields()?;
        let edition = |name| Some(fields.get(name)?.number()? as u32);
        let lifetime = Lifetime {
            introduced: edition("edition_introduced"),
            deprecated: edition("edition_deprecated"),
            removed: edition("edition_removed"),
            has_warning: fields.get("deprecation_warning").is_some(),
            has_error: fields.get("removal_error").is_some(),
        };
        Some(Self { lifetime, span: setting.span })
    }

    /// An enum value lives within the lifetime of a `field` of its type, and inherits what it leaves unsaid.
    pub fn check_within(self, field: Self) -> Result<()> {
        let (own, outer) = (self.lifetime, field.lifetime);
        let merged = Lifetime {
            introduced: own.introduced.or(outer.introduced),
            deprecated: own.deprecated.or(outer.deprecated),
            removed: own.removed.or(outer.removed),
            has_warning: own.has_warning || outer.has_warning,
            has_error: own.has_error || outer.has_error,
        };
        let is_later = |own: Option<u32>, outer: Option<u32>| outer.is_some() && own > outer;
        let message = match merged.fault() {
            Some(fault) => fault,
            None if merged.introduced < outer.introduced => "this value is introduced before its field",
            None if is_later(merged.deprecated, outer.deprecated) => {
                "this value is deprecated after its field"
            }
            None if is_later(merged.removed, outer.removed) => "this value is removed after its field",
            None => return Ok(()),
        };
        Err(Diagnostic::new(self.span, message).related(field.span, "the field"))
    }
}

impl Lifetime {
    fn fault(self) -> Option<&'static str> {
        let introduced = self.introduced.unwrap_or(0);
        Some(match (self.deprecated, self.removed) {
            (Some(edition), _) if edition < introduced => "this is deprecated before it is introduced",
            (Some(_), _) if !self.has_warning => "`edition_deprecated` needs a `deprecation_warning`",
            (None, _) if self.has_warning => "`deprecation_warning` needs an `edition_deprecated`",
            (deprecated, Some(edition)) if edition <= deprecated.unwrap_or(0) => {
                "this must be removed later than it is deprecated"
            }
            (_, Some(edition)) if edition < introduced => "this is removed before it is introduced",
            (_, Some(edition)) if edition != introduced && !self.has_error => {
                "`edition_removed` needs a `removal_error`"
            }
            (_, None) if self.has_error => "`removal_error` needs an `edition_removed`",
            _ => return None,
        })
    }
}
