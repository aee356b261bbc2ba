//! The structs that one would write for serde, generic over the string type. Their JSON is the `plain` style.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::model::{Count, Field, Kind, Schema};

pub fn generate(schema: &Schema) -> TokenStream {
    let enums = schema.enums.iter().map(|declared| {
        let name = format_ident!("{}", declared.name());
        let variants = declared.value.iter().map(|value| {
            let (name, number) = (format_ident!("{}", value.name()), value.number() as isize);
            quote!(#name = #number)
        });
        quote! {
            #[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
            pub enum #name { #(#variants),* }
        }
    });
    let structs = schema.messages.iter().map(|message| {
        let (name, fields) = (&message.name, message.fields.iter().map(field));
        quote! {
            #[derive(Clone, serde::Serialize, serde::Deserialize)]
            #[serde(deny_unknown_fields, bound = "S: crate::json::Str")]
            pub struct #name<S> {
                #(#fields,)*
                #[serde(skip)]
                strings: std::marker::PhantomData<S>,
            }
        }
    });
    enums.chain(structs).collect()
}

fn field(Field { name, kind, count, .. }: &Field) -> TokenStream {
    let ty = match kind {
        Kind::Number(name) | Kind::Enum { name, .. } => quote!(#name),
        Kind::Text => quote!(S),
        Kind::Message(name) => quote!(#name<S>),
    };
    let (ty, is_absent) = match (count, kind) {
        (Count::Required, _) => return quote!(pub #name: #ty),
        (Count::Implicit, Kind::Text) => (ty, "str::is_empty"),
        (Count::Implicit, _) => (ty, "crate::json::is_default"),
        (Count::Optional, _) => (quote!(Option<#ty>), "Option::is_none"),
        (Count::Repeated, _) => (quote!(Vec<#ty>), "Vec::is_empty"),
    };
    quote!(#[serde(default, skip_serializing_if = #is_absent)] pub #name: #ty)
}
