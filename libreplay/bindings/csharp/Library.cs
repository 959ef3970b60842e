using System;
using System.Collections.Generic;
using System.ComponentModel;
using System.IO;
using System.Runtime.InteropServices;

namespace Replay
{
    /// <summary>Finds and loads libreplay_c when it is first needed, so that a game can start without it.</summary>
    public static class Library
    {
        private static readonly bool IsWindows = Path.DirectorySeparatorChar == '\\';
        private static readonly string FileName = IsWindows ? "replay_c.dll" : "libreplay_c.so.1";
        private static Functions loaded;

        /// <summary>Loads the library from this file, without a search. Call it before anything else.</summary>
        public static void Load(string path) => loaded = FirstOf(new[] { path });

        internal static Functions C => loaded ?? (loaded = FirstOf(Places()));

        private static IEnumerable<string> Places()
        {
            string chosen = Environment.GetEnvironmentVariable("REPLAY_LIBRARY");
            if (!string.IsNullOrEmpty(chosen)) return new[] { chosen };
            // An assembly that was compiled ahead of time, or packed into one file, has no location.
            string assembly = typeof(Library).Assembly.Location;
            string here = string.IsNullOrEmpty(assembly) ? AppContext.BaseDirectory : Path.GetDirectoryName(assembly);
            if (string.IsNullOrEmpty(here)) return new[] { FileName };
            var places = new List<string> { Path.Combine(here, FileName), FileName };
            DirectoryInfo above = new DirectoryInfo(here).Parent;
            // Unity takes only a name that ends in .so, and moves it away from the assemblies in a player.
            string plain = IsWindows ? FileName : "libreplay_c.so";
            foreach (string folder in new[] { ".", "../Plugins", "../Plugins/x86_64" })
            {
                string place = Path.GetFullPath(Path.Combine(here, folder, plain));
                if (File.Exists(place) && !places.Contains(place)) places.Insert(1, place);
            }
            if (above?.Name == "bindings")
            {
                places.Insert(1, Path.Combine(above.Parent.FullName, IsWindows ? "bin" : "lib", FileName));
            }
            return places;
        }

        // DllImport cannot name a file that differs from system to system, nor say where it looked.
        private static Functions FirstOf(IEnumerable<string> places)
        {
            var faults = new List<string>();
            foreach (string place in places)
            {
                // The runtime's own search for dlerror would clear the error that it is to report.
                if (!IsWindows) dlerror();
                IntPtr handle = IsWindows ? LoadLibraryW(place) : dlopen(Utf8.Ended(place), ResolveNow);
                if (handle != IntPtr.Zero)
                {
                    return new Functions(name => IsWindows ? GetProcAddress(handle, name) : dlsym(handle, name), place);
                }
                faults.Add(IsWindows ? $"{place}: {new Win32Exception().Message}" : Marshal.PtrToStringAnsi(dlerror()));
            }
            // It is one line, since `replay` shows only the last few that a game has printed.
            throw new ReplayException($"cannot load {FileName}; put it beside Replay.dll, or set REPLAY_LIBRARY to " +
                                      "its path. Tried: " + string.Join("; ", faults));
        }

        private const int ResolveNow = 2;

        [DllImport("libdl.so.2")]
        private static extern IntPtr dlopen(byte[] path, int flags);

        [DllImport("libdl.so.2")]
        private static extern IntPtr dlsym(IntPtr library, string name);

        [DllImport("libdl.so.2")]
        private static extern IntPtr dlerror();

        [DllImport("kernel32", CharSet = CharSet.Unicode, SetLastError = true)]
        private static extern IntPtr LoadLibraryW(string path);

        [DllImport("kernel32", CharSet = CharSet.Ansi, ExactSpelling = true)]
        private static extern IntPtr GetProcAddress(IntPtr library, string name);
    }
}
