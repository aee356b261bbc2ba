//! planus' types, with serde attributes that make their JSON the `plain` style.
//!
//! planus derives serde's traits but has no way to add attributes, so its output is edited.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Error, Result};
use planus_types::intermediate::{AssignMode, DeclarationKind, Table};
use quote::{ToTokens, format_ident};
use syn::parse::Parser;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Item, ItemEnum, ItemMod, ItemStruct, parse_quote};

/// Writes `planus.rs`.
pub fn generate(schemas: &Path, out: &Path) -> Result<()> {
    let declarations = planus_translation::translate_files(&[schemas.join("schema.fbs")])
        .context("planus refused the schema")?;
    let tables =
        declarations.iter_declarations().filter_map(|(_, path, declaration)| match &declaration.kind {
            DeclarationKind::Table(table) => Some((path.0.last()?.clone(), table)),
            _ => None,
        });
    let mut file =
        syn::parse_file(&planus_codegen::generate_rust(&declarations, false).map_err(Error::msg)?)?;
    let enum_attributes = Attribute::parse_outer.parse_str(crate::ENUM_ATTRIBUTE)?;
    Annotator { tables: tables.collect(), enum_attributes }.visit_file_mut(&mut file);
    Ok(fs::write(out.join("planus.rs"), file.to_token_stream().to_string())?)
}

struct Annotator<'a> {
    tables: HashMap<String, &'a Table>,
    enum_attributes: Vec<Attribute>,
}

impl VisitMut for Annotator<'_> {
    fn visit_item_enum_mut(&mut self, item: &mut ItemEnum) {
        item.attrs.extend_from_slice(&self.enum_attributes);
    }

    fn visit_item_mod_mut(&mut self, module: &mut ItemMod) {
        visit_mut::visit_item_mod_mut(self, module);
        let Some((_, items)) = &mut module.content else { return };
        let mut helpers = Vec::new();
        for item in items.iter_mut() {
            if let Item::Struct(item) = item
                && let Some(table) = self.tables.get(&item.ident.to_string())
            {
                helpers.extend(annotate_table(item, table));
            }
        }
        items.extend(helpers);
    }
}

/// Gives each field its name in the schema and leaves it out at its default.
/// Returns the functions that the attributes refer to.
fn annotate_table(item: &mut ItemStruct, table: &Table) -> Vec<Item> {
    item.attrs.push(parse_quote!(#[serde(deny_unknown_fields)]));
    let owner = &item.ident;
    let mut helpers = Vec::new();
    for (field, (name, declared)) in item.fields.iter_mut().zip(&table.fields) {
        field.attrs.push(parse_quote!(#[serde(rename = #name)]));
        if matches!(declared.assign_mode, AssignMode::Required) {
            continue;
        }
        let (member, ty) = (&field.ident, &field.ty);
        let (default, is_default) = (format_ident!("default_{name}"), format_ident!("is_default_{name}"));
        helpers.push(parse_quote! {
            impl #owner {
                #[inline]
                fn #default() -> #ty { <Self as ::core::default::Default>::default().#member }
                #[inline]
                fn #is_default(value: &#ty) -> bool { *value == Self::#default() }
            }
        });
        let (default, is_default) = (format!("{owner}::{default}"), format!("{owner}::{is_default}"));
        field.attrs.push(parse_quote!(#[serde(default = #default, skip_serializing_if = #is_default)]));
    }
    helpers
}
