//! Calls to the flatbuffers crate's builder from the `plain` structs, without the object API's `Vec` for each vector.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::model::{Count, Field, Kind, Schema};

pub fn generate(schema: &Schema) -> TokenStream {
    let messages = schema.messages.iter().map(|message| {
        let (name, args) = (&message.name, format_ident!("{}Args", message.name));
        let (names, values) = (message.fields.iter().map(|field| &field.name), message.fields.iter().map(value));
        quote! {
            impl<S: crate::json::Str> crate::flatbuffers::Build for plain::#name<S> {
                type Table = flatc::#name<'static>;

                #[inline]
                fn build(&self, out: &mut crate::flatbuffers::Direct) -> ::flatbuffers::WIPOffset<Self::Table> {
                    let args = flatc::#args { #(#names: #values),* };
                    flatc::#name::create(&mut out.builder, &args)
                }
            }
        }
    });
    messages.collect()
}

/// The field's value in flatc's `Args`.
fn value(Field { name, kind, count, .. }: &Field) -> TokenStream {
    let field = quote!(self.#name);
    let unless_empty = |offset| quote!((!#field.is_empty()).then(|| #offset));
    match (kind, count) {
        (Kind::Number(_), Count::Repeated) => unless_empty(quote!(out.builder.create_vector(&#field))),
        (Kind::Number(_), Count::Optional) => quote!(#field.unwrap_or_default() as _),
        (Kind::Number(_), _) => quote!(#field as _),
        (Kind::Enum { name, default }, _) => {
            quote!(flatc::#name(#field.map_or(#default as _, |value| value as _)))
        }
        (Kind::Text, Count::Repeated) => {
            unless_empty(quote!(out.vector(&#field, |text, out| out.builder.create_string(text))))
        }
        (Kind::Text, Count::Required) => quote!(Some(out.builder.create_string(&#field))),
        (Kind::Text, Count::Implicit) => unless_empty(quote!(out.builder.create_string(&#field))),
        (Kind::Text, Count::Optional) => quote!(#field.as_ref().map(|text| out.builder.create_string(text))),
        (Kind::Message(_), Count::Repeated) => {
            unless_empty(quote!(out.vector(&#field, |item, out| item.build(out))))
        }
        (Kind::Message(_), _) => quote!(#field.as_ref().map(|child| child.build(out))),
    }
}
