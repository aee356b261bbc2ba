//! The build script's output.

#[allow(unused, clippy::all)]
pub mod prost {
    include!(concat!(env!("OUT_DIR"), "/prost.rs"));
}

pub mod triwire {
    ::triwire::include_schema!("collector.proto");
}

/// A service for the types of [`triwire`], whose handlers take views.
pub mod viewing {
    ::triwire::include_schema!("viewing");
}
