using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Replay
{
    /// <summary>Answers the calls `trace` and `takeTrace` with the notes of one start or step.</summary>
    internal sealed class NoteTrace : IDisposable
    {
        private const int MostNotes = 100000;

        /// <summary>A note has no handle, so it finds the trace here. Null unless a tick is traced.</summary>
        public static NoteTrace Listening;

        private readonly List<Dictionary<string, object>> frames = new List<Dictionary<string, object>>();
        private readonly List<object> events = new List<object>();
        private readonly Dictionary<string, int> frameIndices = new Dictionary<string, int>();
        private bool isArmed;

        [MethodImpl(MethodImplOptions.NoInlining)]
        public static void Add<T>(string label, T value, string file, int line, string function)
        {
            NoteTrace trace = Listening;
            if (trace == null || trace.events.Count >= MostNotes) return;
            // The binding's own frames are those of the note, and then those that called the game.
            List<StackFrame> stack = new StackTrace(true).GetFrames()
                .SkipWhile(frame => IsIn(frame, typeof(NoteTrace)) || IsIn(frame, typeof(Notes)))
                .TakeWhile(frame => !IsIn(frame, typeof(HostedGame))).ToList();
            // The function with the note is missing if it was inlined.
            bool hasOwnFrame = stack.Count > 0 && NameOf(stack[0]).Contains(function);
            string text = TextOf(value);
            lock (trace)
            {
                int? caller = null;
                for (int i = stack.Count - 1; i >= (hasOwnFrame ? 1 : 0); --i)
                {
                    StackFrame call = stack[i];
                    caller = trace.IndexOf(NameOf(call), call.GetFileName(), call.GetFileLineNumber(), caller);
                }
                int frame = trace.IndexOf(hasOwnFrame ? NameOf(stack[0]) : function, file, line, caller);
                var values = new[] { new { name = label ?? "", after = text } };
                trace.events.Add(new { kind = "note", frame, values });
            }
        }

        /// <summary>Has the next start or step traced, and returns the answer to `trace`.</summary>
        public object Arm()
        {
            frames.Clear();
            events.Clear();
            frameIndices.Clear();
            isArmed = true;
            return new Dictionary<string, object>();
        }

        /// <summary>If it is armed, notes are on until the result is disposed. Otherwise that is null.</summary>
        public IDisposable Listen()
        {
            if (!isArmed) return null;
            isArmed = false;
            return Listening = this;
        }

        public void Dispose() => Listening = null;

        /// <summary>The answer to `takeTrace`.</summary>
        public object Take()
        {
            var limits = new List<string>
            {
                "A C# game is traced only through its notes. Call Notes.Note(label, value) where it decides " +
                "something, above all in its random generator.",
            };
            if (events.Count >= MostNotes) limits.Add("Only the first " + MostNotes + " notes of the tick were kept.");
            // No line can be traced, so a second trace with a window would add nothing.
            return new { frames, events, hasEveryLine = true, limits };
        }

        private static bool IsIn(StackFrame frame, Type type)
        {
            Type owner = frame.GetMethod()?.DeclaringType;
            return owner == type || owner?.DeclaringType == type;
        }

        private static string NameOf(StackFrame frame)
        {
            MethodBase method = frame.GetMethod();
            return method?.DeclaringType == null ? method?.Name ?? "" : method.DeclaringType.Name + "." + method.Name;
        }

        private static string TextOf(object value)
        {
            if (value is string) return "\"" + value + "\"";
            if (value is bool) return (bool)value ? "true" : "false";
            var formattable = value as IFormattable;
            if (formattable == null) return value?.ToString() ?? "null";
            return formattable.ToString(value is float || value is double ? "R" : null, CultureInfo.InvariantCulture);
        }

        private int IndexOf(string function, string file, int line, int? caller)
        {
            string key = string.Join("\n", function, file, line, caller);
            int index;
            if (frameIndices.TryGetValue(key, out index)) return index;
            var frame = new Dictionary<string, object> { ["function"] = function };
            if (line != 0) frame["file"] = file ?? "";
            if (line != 0) frame["line"] = line;
            if (caller != null) frame["caller"] = caller.Value;
            frames.Add(frame);
            return frameIndices[key] = frames.Count - 1;
        }
    }
}
