using System;

namespace Replay
{
    /// <summary>A value that cannot be written or read. It gathers its path as the stack unwinds.</summary>
    internal sealed class JsonFault : Exception
    {
        private const int LongestPath = 100;
        private string path = "";

        public JsonFault(string problem) : base(problem) { }

        public void Within(string member) => path = "." + member + path;

        public void Within(int index) => path = "[" + index + "]" + path;

        public ReplayException In(string what)
        {
            string shown = path.Length > LongestPath ? path.Substring(0, LongestPath) + "..." : path;
            return new ReplayException($"{what}{shown}: {Message}");
        }
    }
}
