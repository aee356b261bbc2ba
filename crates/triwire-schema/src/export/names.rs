//! What the exports to both languages have in common when they choose names.

use crate::mapping::names::Variants;

/// `name_`, `name_2`, `name_3` and so on.
pub const VARIANTS: Variants =
    Variants(|name, attempt| if attempt == 1 { format!("{name}_") } else { format!("{name}_{attempt}") });

pub fn join(namespace: &str, name: &str) -> String {
    if namespace.is_empty() { name.into() } else { format!("{namespace}.{name}") }
}
