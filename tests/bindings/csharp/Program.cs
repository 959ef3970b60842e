using System;
using System.Globalization;
using System.Linq;
using System.Reflection;
using Replay;

/// <summary>Runs every public method of the test classes, in the order of their source.</summary>
public static class Program
{
    public static void Main(string[] arguments)
    {
        // No result may depend on how this culture writes numbers.
        var culture = (CultureInfo)CultureInfo.InvariantCulture.Clone();
        culture.NumberFormat.NumberDecimalSeparator = ",";
        culture.NumberFormat.NegativeSign = "~";
        CultureInfo.CurrentCulture = culture;

        switch (arguments.FirstOrDefault())
        {
            case "layouts": Layouts.Print(); return;
            case "throw":
                new Recorder("unhandled.rply", new Counter()).Step();
                throw new InvalidOperationException("no such sprite");
            case "drop": Dropping.Run(); return;
            case "serve-zoo": Host.Serve(new Zoo()); return;
            case "serve-realm": Host.Serve(new Realm()); return;
            case "serve-noisily":
                Host.Serve(new Counter { AfterStep = (tick, world) => Console.WriteLine("stepping") });
                return;
        }
        foreach (Type tests in new[] { typeof(ValuesTest), typeof(RecordingTest), typeof(ReferencesTest),
                                       typeof(LoadsTest), typeof(PackedTest), typeof(RandomStatesTest) })
        {
            MethodInfo[] methods = tests.GetMethods(BindingFlags.Public | BindingFlags.Static);
            foreach (MethodInfo test in methods.OrderBy(each => each.MetadataToken))
            {
                test.Invoke(null, null);
                Console.WriteLine("ok: " + test.Name);
            }
        }
    }
}

public static class Check
{
    public static void Same<T>(T actual, T expected)
    {
        if (!Equals(actual, expected)) throw new Exception($"got {actual}, not {expected}");
    }

    public static void Contains(string text, string part)
    {
        if (text == null || !text.Contains(part)) throw new Exception($"\"{text}\" lacks \"{part}\"");
    }

    public static void Throws<T>(string part, Action action) where T : Exception
    {
        try
        {
            action();
        }
        catch (T error)
        {
            Contains(error.Message, part);
            return;
        }
        throw new Exception("nothing was thrown with: " + part);
    }
}
