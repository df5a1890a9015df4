//! Locks: on a file between processes, and on a value between threads.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::private;

/// The system releases it when the file is dropped or its process ends, however that happens.
pub fn on_file(path: &Path, timeout: Duration) -> io::Result<File> {
    wait(private::create(path)?, timeout)
}

/// Locks an open file. The error is of the kind `WouldBlock` if another process held it until the timeout.
pub fn wait(file: File, timeout: Duration) -> io::Result<File> {
    let start = Instant::now();
    loop {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) if start.elapsed() < timeout => std::thread::sleep(Duration::from_millis(2)),
            outcome => return outcome.map(|()| file).map_err(io::Error::from),
        }
    }
}

/// A thread that panics has said so already, so poisoning is no further news.
pub fn held<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
