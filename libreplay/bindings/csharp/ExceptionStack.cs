using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Reflection;

namespace Replay
{
    /// <summary>Where an exception was thrown, as the call `takeStack` gives it.</summary>
    internal static class ExceptionStack
    {
        private const int MostFrames = 60;

        public static object Of(Exception error) => new Dictionary<string, object> { ["stack"] = FramesOf(error) };

        /// <summary>Frames have a file and a line only if the game has its debug symbols.</summary>
        public static List<Dictionary<string, object>> FramesOf(Exception error)
        {
            // An exception that wraps another, as a task's does, was thrown far from the fault.
            var frames = new List<StackFrame>();
            for (; error != null; error = error.InnerException)
            {
                frames.InsertRange(0, new StackTrace(error, true).GetFrames() ?? Array.Empty<StackFrame>());
            }
            return frames.Where(frame => frame.GetMethod()?.DeclaringType != null).Take(MostFrames).Select(Describe)
                .ToList();
        }

        private static Dictionary<string, object> Describe(StackFrame frame)
        {
            int line = frame.GetFileLineNumber();
            return new Dictionary<string, object>
            {
                ["function"] = NameOf(frame.GetMethod()),
                ["file"] = line > 0 ? frame.GetFileName() ?? "" : "",
                ["line"] = line,
                // Without lines, this tells two places in one method apart.
                ["address"] = line > 0 ? 0 : Math.Max(frame.GetILOffset(), 0),
            };
        }

        /// <summary>The compiler names a lambda or an iterator after its method, as in `&lt;Step&gt;b__0`.</summary>
        private static string NameOf(MethodBase method)
        {
            string name = method.Name;
            Type type = method.DeclaringType;
            for (; type.Name.StartsWith("<", StringComparison.Ordinal) && type.IsNested; type = type.DeclaringType)
            {
                if (name[0] != '<' && type.Name[1] != '>') name = type.Name;
            }
            if (name[0] == '<') name = name.TrimStart('<').Split('>')[0];
            string owner = (type.IsGenericType ? type.GetGenericTypeDefinition() : type).FullName ?? type.Name;
            return owner.Split('`')[0].Replace('+', '.') + "." + name;
        }
    }
}
