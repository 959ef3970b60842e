using System;
using System.Collections.Generic;
using System.Linq;

namespace Replay
{
    /// <summary>Knows the recorders that are open, without keeping one alive that the game has dropped.</summary>
    internal static class OpenRecorders
    {
        // A long reference lasts until its recorder's finalizer has run.
        private static readonly List<WeakReference> All = new List<WeakReference>();

        static OpenRecorders()
        {
            AppDomain.CurrentDomain.UnhandledException += (sender, unhandled) =>
            {
                foreach (Recorder recorder in Now()) recorder.OnUnhandled(unhandled);
            };
        }

        public static void Add(Recorder recorder)
        {
            lock (All) All.Add(new WeakReference(recorder, true));
        }

        public static void Remove(Recorder recorder)
        {
            lock (All) All.RemoveAll(each => each.Target == recorder);
        }

        /// <summary>Closes those that have been dropped.</summary>
        public static void CloseDropped()
        {
            lock (All)
            {
                if (All.Count == 0) return;
            }
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }

        private static Recorder[] Now()
        {
            lock (All) return All.Select(each => each.Target).OfType<Recorder>().ToArray();
        }
    }
}
