//! What the times were measured on. It names no host and no user, since the page is for sharing.

use sysinfo::{CpuRefreshKind, RefreshKind, System};

pub fn describe() -> String {
    let system = System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
    let brand = system.cpus().first().map(|cpu| cpu.brand().trim()).filter(|brand| !brand.is_empty());
    format!(
        "{} ({}), one thread; {}; triwire {}{}.",
        brand.unwrap_or("An unknown processor"),
        std::env::consts::ARCH,
        System::long_os_version().unwrap_or_else(|| std::env::consts::OS.into()),
        env!("CARGO_PKG_VERSION"),
        if cfg!(debug_assertions) { ", built without optimisation" } else { "" },
    )
}
