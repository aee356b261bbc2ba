//! The structs that one would write for serde, generic over the string type, for a schema that `triwire infer` gave.

use anyhow::{Result, bail};
use heck::ToSnakeCase;
use proc_macro2::{Ident, Span, TokenStream};
use prost_types::field_descriptor_proto::{Label, Type};
use prost_types::{DescriptorProto, FieldDescriptorProto, FileDescriptorProto};
use quote::{format_ident, quote};

pub fn generate(set: &str, file: &FileDescriptorProto) -> Result<TokenStream> {
    let strictness = (set != "twitter_few").then(|| quote!(#[serde(deny_unknown_fields)]));
    let structs = file.message_type.iter().filter(|message| !is_bare(message)).map(|message| {
        let name = format_ident!("{}", message.name());
        let fields = message.field.iter().map(|declared| field(file, message, declared));
        let fields = fields.collect::<Result<Vec<_>>>()?;
        Ok(quote! {
            #[derive(Clone, serde::Serialize, serde::Deserialize)]
            #[serde(bound = "S: bench_rust_peers::json::Str")]
            #strictness
            pub struct #name<S> {
                #(#fields,)*
                #[serde(skip)]
                strings: std::marker::PhantomData<S>,
            }
        })
    });
    structs.collect()
}

fn field(
    file: &FileDescriptorProto,
    owner: &DescriptorProto,
    field: &FieldDescriptorProto,
) -> Result<TokenStream> {
    let (key, name) = (field.name(), Ident::new_raw(&field.name().to_snake_case(), Span::call_site()));
    let (ty, is_absent) = if let Some(entry) = referred(&owner.nested_type, field) {
        let (key, value) = (item(file, &entry.field[0])?, item(file, &entry.field[1])?);
        (quote!(std::collections::BTreeMap<#key, #value>), "std::collections::BTreeMap::is_empty")
    } else {
        let item = item(file, field)?;
        match field.label() {
            // The file has `null` for this list, which serde does not read into a `Vec`.
            Label::Repeated if (file.name(), key) == ("instruments.proto", "data") => {
                (quote!(Option<Vec<#item>>), "Option::is_none")
            }
            Label::Repeated => (quote!(Vec<#item>), "Vec::is_empty"),
            _ if referred(&file.message_type, field) == Some(owner) => {
                (quote!(Option<Box<#item>>), "Option::is_none")
            }
            _ => (quote!(Option<#item>), "Option::is_none"),
        }
    };
    Ok(quote!(#[serde(rename = #key, default, skip_serializing_if = #is_absent)] pub #name: #ty))
}

/// The type of one of the field's values.
fn item(file: &FileDescriptorProto, field: &FieldDescriptorProto) -> Result<TokenStream> {
    Ok(match (field.r#type(), referred(&file.message_type, field)) {
        (Type::Bool, _) => quote!(bool),
        (Type::Int32 | Type::Sint32, _) => quote!(i32),
        (Type::Int64, _) => quote!(i64),
        (Type::Double, _) => quote!(f64),
        (Type::String, _) => quote!(S),
        // A point needs no allocation.
        (_, Some(list)) if (file.name(), list.name()) == ("canada.proto", "DoubleList") => quote!([f64; 2]),
        (_, Some(list)) if is_bare(list) => {
            let item = item(file, &list.field[0])?;
            quote!(Vec<#item>)
        }
        (_, Some(message)) => {
            let name = format_ident!("{}", message.name());
            quote!(#name<S>)
        }
        (other, None) => bail!("{}: the type {other:?} is not supported", field.name()),
    })
}

fn referred<'a>(
    messages: &'a [DescriptorProto],
    field: &FieldDescriptorProto,
) -> Option<&'a DescriptorProto> {
    messages.iter().find(|message| field.type_name().rsplit('.').next() == Some(message.name()))
}

fn is_bare(message: &DescriptorProto) -> bool {
    message.reserved_name == ["triwire_bare"]
}
