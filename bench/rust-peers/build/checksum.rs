//! The macro `checksum!`, which visits every field of a schema in any library's form.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::model::{Count, Field, Kind, Message, Schema};

pub fn generate(schemas: &[Schema]) -> TokenStream {
    let arms = schemas.iter().map(|schema| {
        let (name, visit) = (&schema.name, visit(schema, schema.message(&format_ident!("Root"))));
        quote! {
            (#name, $read:ident, $root:expr) => {{
                let value = $root;
                let mut sum = $crate::checksum::Checksum::default();
                #visit
                sum.finish()
            }};
        }
    });
    quote! {
        /// `checksum!(SCHEMA, read, root)` visits every field. [`checksum`](mod@crate::checksum) describes `read`.
        #[macro_export]
        macro_rules! checksum { #(#arms)* }
    }
}

/// Statements that add the message in `value` to `sum`.
fn visit(schema: &Schema, message: &Message) -> TokenStream {
    let field = |Field { name, snake_name, kind, count }: &Field| {
        let read = |what: TokenStream| quote!($read!(#what value, #snake_name, #name));
        if *count == Count::Repeated {
            let add = match kind {
                Kind::Number(_) => quote!(sum.number(item, 0);),
                Kind::Enum { .. } => quote!(compile_error!("repeated enums are not supported");),
                Kind::Text => quote!(sum.text(&$read!(item item));),
                Kind::Message(child) => {
                    let visit = visit(schema, schema.message(child));
                    quote!(let value = $read!(item item); #visit)
                }
            };
            let list = read(quote!(list));
            return quote!(if let Some(list) = #list { for item in list { #add } });
        }
        match kind {
            Kind::Number(_) => {
                let number = read(quote!(number));
                quote!(sum.number(#number, 0);)
            }
            Kind::Enum { default, .. } => {
                let number = read(quote!(enum));
                quote!(sum.number(#number, #default);)
            }
            Kind::Text => {
                let text = read(quote!(text));
                quote!(sum.text(&#text);)
            }
            Kind::Message(child) => {
                let (message, visit) = (read(quote!(message)), visit(schema, schema.message(child)));
                quote!(if let Some(value) = #message { #visit })
            }
        }
    };
    message.fields.iter().map(field).collect()
}
